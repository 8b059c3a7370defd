import os
from pathlib import Path

import duckdb
import pytest
from helpers import ROOT
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def public_data():
    """Public data sets, which are not part of the repository."""
    folder = Path(os.environ.get("DUCKFUSE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("Set DUCKFUSE_DATA to the folder of public data sets.")
    return folder
