"""The simulated audiences of the two articles that duckfuse implements."""

import numpy as np
import pandas as pd
from scipy.special import expit

# The log-odds of watching: an intercept, then loadings on a viewer's taste for the serious, for romance and
# for fiction, and on how much they watch.
_GENRES = {
    "Crime Thriller": (-0.27, 1.2, 0.0, 0.3, 0.5),
    "True Crime": (-1.18, 1.4, 0.0, 0.0, 0.5),
    "Documentary": (-0.77, 1.0, 0.0, 0.0, 0.5),
    "K-Drama": (-0.87, 0.0, 1.4, 0.0, 0.5),
    "Romance": (-0.56, 0.0, 1.3, 0.2, 0.5),
    "Reality Dating": (-1.71, 0.0, 1.0, 0.0, 0.5),
    "Anime": (-1.15, 0.0, 0.2, 1.3, 0.5),
    "Sci-Fi": (-1.45, 0.3, 0.0, 1.2, 0.5),
    "Fantasy": (-1.41, 0.0, 0.3, 1.1, 0.5),
    "Horror": (-2.31, 0.2, 0.0, 0.8, 0.5),
    "Stand-up Comedy": (-1.18, 0.0, 0.0, 0.0, 0.6),
    "Sitcom": (-0.93, 0.0, 0.3, 0.0, 0.6),
    "Action": (0.46, 0.2, 0.0, 0.5, 0.6),
    "Kids & Family": (-1.44, 0.0, 0.0, 0.2, 0.4),
    "Cooking & Food": (-0.90, 0.0, 0.2, 0.0, 0.5),
    "Sports Doc": (-1.55, 0.6, 0.0, 0.0, 0.5),
}


def viewers(people: int, rng: np.random.Generator) -> pd.DataFrame:
    """A row per viewer and a yes/no column per genre. Tastes are continuous: there are no true classes."""
    coefficients = np.array(list(_GENRES.values()))
    tastes = rng.standard_normal((people, 4))
    watched = [
        rng.random((len(part), len(_GENRES))) < expit(coefficients[:, 0] + part @ coefficients[:, 1:].T)
        for part in np.array_split(tastes, people // 10_000 + 1)  # All at once would take a gigabyte.
    ]
    return pd.DataFrame(np.vstack(watched), columns=list(_GENRES))


def usage(people: int, rng: np.random.Generator) -> pd.DataFrame:
    """Hours a week on services `A` and `B`, and the skewed `propensity` to watch that drives both."""
    heavy = rng.random(people) < 0.2
    propensity = (1.5 * heavy + rng.standard_normal(people) - 0.3) / np.sqrt(1.36)
    return pd.DataFrame(
        {
            "A": 2.0 * np.exp(0.8 * propensity + rng.normal(0, 0.6, people)),
            "B": 1.5 * np.exp(0.6 * propensity + rng.normal(0, 0.8, people)),
            "propensity": propensity,
        }
    )


def biased_panel(population: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """A panel from `usage` that keen viewers are more likely to join."""
    keenness = 0.5 + 0.4 * expit(1.5 * population["propensity"].to_numpy())
    members = rng.choice(len(population), size, replace=False, p=keenness / keenness.sum())
    return population.iloc[members][["A", "B"]]
