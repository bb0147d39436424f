"""The calls into R that make up one fit, with their warnings and their time."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rprof.models.design import Design
from rprof.models.fitted import FitRecord, FittedModel, read_fit
from rprof.models.rbridge.session import RObject, reply_to
from rprof.models.rbridge.values import Reply

SECONDS_BETWEEN_REPORTS = 15
LEGACY_ADVICE = "Rounding can ruin a fit on small cohorts: try it without --legacy."


class RFit:
    def __init__(self, design: Design, progress: Callable[[str], None]) -> None:
        self._design, self._progress = design, progress
        self._model = RObject()
        self._pending: list[Future[Reply]] = []
        self._warnings: list[str] = []
        self._seconds = 0.0
        self._began = self._reported = time.monotonic()

    def begin(self, function: str, **arguments: Any) -> None:
        """Start a call without waiting for it."""
        self._pending.append(self._model.submit(function, **arguments))

    def call(self, function: str, **arguments: Any) -> dict[str, Any]:
        self.begin(function, **arguments)
        while self._pending:
            reply = reply_to(self._pending.pop(0), self._report)
            if reply.error:
                advice = LEGACY_ADVICE if self._design.legacy and self._design.random else ""
                raise self._design.response.cannot_fit(f"R reports: {reply.error}. {advice}")
            self._warnings += [f"R warns: {' '.join(text.split())}" for text in reply.warnings]
            self._seconds += reply.seconds
        return dict(reply.value)

    def fitted(self, route: str, values: dict[str, Any], **search: Any) -> FittedModel:
        """`search` holds the search's fields of the record."""
        record = FitRecord(
            route,
            self._design.rows,
            deviance=float(values["deviance"][0]),
            r_evaluations=int(values["evaluations"][0]),
            singular=any(values.get("singular", ())),
            r_seconds=self._seconds,
            **search,
        )
        return read_fit(self._design, values, record, self._warnings, self._model)

    def _report(self) -> None:
        if (now := time.monotonic()) > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported, title = now, self._design.response.title
            self._progress(f"{title}: R is still fitting, after {now - self._began:.0f} s")
