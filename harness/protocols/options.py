"""The data flags."""

from pydantic import BaseModel, ConfigDict

FULL_SHARE = 0.5
"""Under `ratings`, the share of the target domain that may be trained on."""


class DataOptions(BaseModel):
    """Each field is the flag of the same name. Empty means all, or the default."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    protocol: str | None = None
    domains: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    train_share: tuple[float, ...] = ()
    max_history: int = 50
    valid_cases: int = 20_000

    def flags(self) -> dict[str, str]:
        def shown(value: object) -> str:
            return (
                ",".join(map(str, value)) or "not given" if isinstance(value, tuple) else str(value)
            )

        return {f"--{key.replace('_', '-')}": shown(value) for key, value in self}
