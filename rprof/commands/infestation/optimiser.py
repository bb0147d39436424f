"""Sharing a budget of inspected units among lots, where a lot is consignments sampled alike.

A consignment of N units leaks E[p (1 - p)^m] (N - m) past a sample of m. That is convex in m, so
each further unit saves less than the last, and taking units in order of what they save is optimal.
"""

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints


class Lots:
    """A table of pathway, consignments, units, weight, and the least and most sample."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.pathway, self.least, self.most = (
            table[name].to_numpy(np.intp) for name in ("pathway", "least", "most")
        )
        self.consignments, self.units, self.weight = (
            table[name].to_numpy(float) for name in ("consignments", "units", "weight")
        )
        self.sizes = np.arange(self.most.max() + 1)

    def cost(self, sizes: Ints | Floats) -> float:
        return float(self.consignments @ sizes)

    def harm(self, leaked: Floats) -> float:
        """The total over all consignments of what each leaks, weighted by consequence."""
        return float((self.consignments * self.weight) @ leaked)

    def leaks(self, rates: Floats) -> Floats:
        """What one consignment leaks at each of `sizes`, from each pathway's rates at them."""
        return np.asarray(rates[self.pathway] * (self.units[:, None] - self.sizes))

    def equal(self, budget: float) -> Floats:
        """One sample size for all, within each lot's limits. A fraction stands for a mixture."""
        growing = np.bincount(self.least, self.consignments, len(self.sizes)).cumsum()
        growing -= np.bincount(self.most, self.consignments, len(self.sizes)).cumsum()
        costs = self.cost(self.least) + growing.cumsum() - growing
        return np.asarray(np.clip(np.interp(budget, costs, self.sizes), self.least, self.most))


class Queue:
    """Every unit that a sample could have above its floor, those that save most first."""

    def __init__(self, lots: Lots, leaks: Floats) -> None:
        # Rounding error must not put a lot's units out of their order.
        saved = np.minimum.accumulate(-np.diff(leaks), axis=1) * lots.weight[:, None]
        sizes = lots.sizes[:-1]
        lot, size = np.nonzero((sizes >= lots.least[:, None]) & (sizes < lots.most[:, None]))
        order = np.argsort(-saved[lot, size], kind="stable")
        self._lots, self._lot, self._size = lots, lot[order], size[order]
        self._costs = lots.consignments[self._lot]
        self._spent = lots.cost(lots.least) + np.append(0, self._costs.cumsum())

    def sizes(self, budget: float, *, use_remainder: bool = False) -> Ints:
        """No other sizes leak less without costing more than these do.

        The remainder is under one unit for each consignment of the next lot in the queue. It can
        go to smaller lots, though that sets their samples above those of their peers.
        """
        taken = max(int(np.searchsorted(self._spent, budget * (1 + 1e-12), "right")) - 1, 0)
        sizes = self._lots.least + np.bincount(self._lot[:taken], minlength=len(self._lots.least))
        left, rest = budget - self._spent[taken], np.arange(taken, len(self._lot))
        while use_remainder and len(rest := rest[self._costs[rest] <= left]):
            fitting = rest[self._costs[rest].cumsum() <= left]
            np.add.at(sizes, self._lot[fitting], 1)
            left, rest = left - self._costs[fitting].sum(), rest[len(fitting) :]
        return sizes

    def budget_for(self, harm: float, leaks: Floats) -> float | None:
        """The least budget that brings the weighted leakage down to `harm`, if any does."""
        lots = self._lots
        saved = leaks[self._lot, self._size] - leaks[self._lot, self._size + 1]
        totals = np.append(0, (saved * self._costs * lots.weight[self._lot]).cumsum())
        enough = lots.harm(at(leaks, lots.least)) - totals <= harm * (1 + 1e-9)
        return float(self._spent[enough.argmax()]) if enough.any() else None


def at(leaks: Floats, sizes: Ints | Floats) -> Floats:
    """Each lot's leakage at its own size."""
    rows, part = np.arange(len(leaks)), sizes % 1
    below, above = (leaks[rows, way(sizes).astype(np.intp)] for way in (np.floor, np.ceil))
    return np.asarray(below + part * (above - below))


def alike(rates: Floats) -> Floats:
    """Rates for a plan that knows only volumes: every pathway is the average one."""
    return np.broadcast_to(rates.mean(axis=0), rates.shape)
