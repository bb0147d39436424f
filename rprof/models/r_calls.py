"""The calls into R that make up one fit, with their warnings and their time."""

from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from rprof.errors import FitError
from rprof.models.fitted import FitRecord
from rprof.models.rbridge.session import RObject, reply_to
from rprof.models.rbridge.values import Reply


def cannot_fit(title: str, reason: str) -> FitError:
    return FitError(f"{title}: cannot be fitted, because {reason}")


class RCalls:
    def __init__(self, title: str, advice: str = "") -> None:
        self.model = RObject()
        self.warnings: list[str] = []
        self._title, self._advice = title, advice
        self._pending: list[Future[Reply]] = []
        self._seconds = 0.0

    def begin(self, function: str, **arguments: Any) -> None:
        """Start a call without waiting for it."""
        self._pending.append(self.model.submit(function, **arguments))

    def call(self, function: str, **arguments: Any) -> dict[str, Any]:
        self.begin(function, **arguments)
        while self._pending:
            reply = reply_to(self._pending.pop(0))
            if reply.error:
                raise cannot_fit(self._title, f"R reports: {reply.error}. {self._advice}")
            self.warnings += [f"R warns: {' '.join(text.split())}" for text in reply.warnings]
            self._seconds += reply.seconds
        return dict(reply.value)

    def completed(self, record: FitRecord, values: dict[str, Any]) -> FitRecord:
        return replace(
            record,
            deviance=float(values["deviance"][0]),
            r_evaluations=int(values["evaluations"][0]),
            r_seconds=self._seconds,
        )
