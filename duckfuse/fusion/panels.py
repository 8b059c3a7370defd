"""A panel beside the logs: comparing the two, and placing panellists in the logs' bins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from duckfuse.errors import DataError
from duckfuse.fusion.bins import Bins
from duckfuse.fusion.elliptical import ranks
from duckfuse.latent import calibration
from duckfuse.model import Floats, Integers, Margin, Panel, Patterns

_CUTS = (0.6, 0.3, 0.1)  # the top shares of a service's users that a panel is weighted to, beside any use
_FEWEST_IN_A_PART = 20  # panellists
_OTHER_UNIT = 4  # Medians that differ by this factor are more than a panel's bias.


class Comparison(NamedTuple):
    """One service in the panel and in its log. Medians are among its users, and NaN without any."""

    service: str
    panel_share: float
    log_share: float
    panel_median: float
    log_median: float
    mismatch: str | None
    """Why the two cannot be the same measure."""


def compare(panel: Panel, place: int, margin: Margin, population: float) -> Comparison:
    using = panel.amounts[:, place] > margin.more_than[0]
    amounts, shares = panel.amounts[using, place], panel.shares[using]
    share, users = float(shares.sum()), margin.people[0]
    log_median = float(margin.levels[margin.people >= users / 2][-1]) if users else np.nan
    median = float(np.quantile(amounts, 0.5, weights=shares, method="inverted_cdf")) if share else np.nan
    mismatch = None
    if share and users:
        people = np.append(margin.people / users, 0)
        at_least, above = (
            people[np.searchsorted(margin.levels, amounts, side)] for side in ("left", "right")
        )
        shift = abs(shares @ ndtri(((at_least + above) / 2).clip(0.001, 0.999))) / share
        panellists = share * panel.effective_users
        if shift > 0.5 + 3 / np.sqrt(panellists) and not 1 / _OTHER_UNIT < median / log_median < _OTHER_UNIT:
            mismatch = f"its typical user has {median:g} in the panel and {log_median:g} in the log"
        elif (amounts == 1).all() and (at_least - above)[0] ** panellists < 1e-6 and not margin.in_bands:
            mismatch = "the panel has only yes and no, and the log has amounts"
    return Comparison(margin.name, share, users / population, median, log_median, mismatch)


def refuse_mismatches(comparisons: Sequence[Comparison]) -> None:
    for each in comparisons:
        if each.mismatch:
            raise DataError(
                f"The panel and the log of {each.service} seem to be in different units: {each.mismatch}. "
                "Convert one to the other's unit and time window. --family gaussian needs only ranks."
            )


def on_the_logs_scale(panel: Panel, margins: Sequence[Margin], comparisons: Sequence[Comparison]) -> Panel:
    """Where units differ, each user gets the amount that has the same rank among the log's users."""
    amounts = panel.amounts.copy()
    for place, (margin, comparison) in enumerate(zip(margins, comparisons, strict=True)):
        if comparison.mismatch:
            using = amounts[:, place] > 0
            heavier = (1 - ranks(panel)[using, place]) / panel.shares[using].sum()
            level = np.searchsorted(-margin.people, -heavier * margin.people[0], side="right") - 1
            amounts[using, place] = margin.levels[level.clip(min=0)]
    return replace(panel, amounts=amounts)


@dataclass(frozen=True, eq=False)
class Crowd:
    """Panellists or simulated people, by their bin of each service."""

    services: Sequence[Bins]
    bins: Integers  # (rows, services)
    counts: Integers  # (rows,)
    shares: Floats  # (rows,)

    @classmethod
    def of_panel(cls, panel: Panel, services: Sequence[Bins]) -> "Crowd":
        bins = [each.holding(amounts) for each, amounts in zip(services, panel.amounts.T, strict=True)]
        return cls(services, np.column_stack(bins), panel.counts, panel.shares)

    @classmethod
    def simulated(cls, top_shares: Floats, services: Sequence[Bins]) -> "Crowd":
        bins = [
            np.searchsorted(-each.edges[1:-1], -top) for each, top in zip(services, top_shares.T, strict=True)
        ]
        ones = np.ones(len(top_shares), np.int64)
        return cls(services, np.column_stack(bins), ones, ones / len(ones))

    def table(self, x: int, y: int) -> Floats:
        table = np.zeros((len(self.services[x].shares), len(self.services[y].shares)))
        np.add.at(table, (self.bins[:, x], self.bins[:, y]), self.shares)
        return table

    def any_use(self) -> Patterns:
        used, rows = np.unique(self.bins > 0, axis=0, return_inverse=True)
        counts, shares = (
            np.bincount(rows.ravel(), each).astype(float) for each in (self.counts, self.shares)
        )
        return Patterns(used, counts.astype(np.int64), shares, shares**2 / counts)

    def coarse(self) -> tuple[Patterns, list[Integers]]:
        """Who is in or above a few bins of each service, and those bins."""
        cuts = [self._cuts(place) for place in range(len(self.services))]
        above = np.hstack([self.bins[:, [place]] >= each for place, each in enumerate(cuts)])
        return Patterns(above, self.counts, self.shares, self.shares**2 / self.counts), cuts

    def weighted_to_the_logs(self) -> "Crowd":
        """Every service's margin then corrects the panel's bias, and its luck, for all the others."""
        patterns, cuts = self.coarse()
        margins = np.concatenate([bins.edges[each] for bins, each in zip(self.services, cuts, strict=True)])
        reached = self.counts @ patterns.watched
        few = np.minimum(reached, patterns.users - reached) < _FEWEST_IN_A_PART
        if few.all():
            return self
        return replace(self, shares=calibration.raked(patterns, np.where(few, np.nan, margins)).shares)

    def _cuts(self, place: int) -> Integers:
        """Any use, and higher bins while enough of the crowd lies between them."""
        edges, cuts = self.services[place].edges, [1]
        for cut in np.abs(edges[1:-1, None] - edges[1] * np.array(_CUTS)).argmin(axis=0) + 1:
            between = (self.bins[:, place] >= cuts[-1]) & (self.bins[:, place] < cut)
            if self.counts @ between >= _FEWEST_IN_A_PART:
                cuts.append(cut)
        return np.array(cuts)
