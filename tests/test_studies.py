"""The accuracy that the docs report, held to its limits."""

import pytest

from benchmarks import fusion_article, genre_article

pytestmark = pytest.mark.slow


def test_the_genre_article_reproduces():
    assert genre_article.rmse_by_panel(genre_article.study())["8 classes"].mean() <= 0.33


def test_the_fusion_article_reproduces():
    errors = fusion_article.study()
    for outcome, published in fusion_article.PUBLISHED.items():
        assert errors.loc[outcome, "Gaussian copula"] == pytest.approx(published, rel=0.25)
    assert (errors["Gaussian copula"] < errors["Panel alone"]).all()
