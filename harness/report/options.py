"""The flags of a report."""

from typing import Literal, Self

from pydantic import model_validator

from harness.errors import UserError
from harness.evaluation.options import MetricOptions
from harness.options import flag


class ScoreOptions(MetricOptions):
    reference: str | None = flag(None, "MODEL", "Test every model against this one.")


class ReportOptions(ScoreOptions):
    format: Literal["table", "csv", "markdown", "latex", "html"] = flag(
        "table", "F", "table, csv, markdown, latex or html."
    )
    show: tuple[str, ...] = flag(
        (),
        "a,b",
        "scores, published, curve, ablations, grid, roles, metrics, slices, pairs or commands.",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.show and self.format not in ("table", "markdown"):
            raise UserError("--show is for the table and markdown formats. Drop it.")
        return self
