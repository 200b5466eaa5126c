"""The flag that chooses metrics."""

from pydantic import field_validator

from harness.options import Options, flag


class MetricOptions(Options):
    metrics: tuple[str, ...] = flag(
        (), "a,b", "What to report, such as ndcg@50,mrr. By default the protocol's."
    )

    @field_validator("metrics")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        from harness.evaluation.metric import metric_named  # NumPy would slow `--help` down.

        return tuple(dict.fromkeys(str(metric_named(name)) for name in names))
