"""The data flags."""

from typing import Literal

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
    split_seed: int = 0
    seen: Literal["keep", "exclude"] | None = None
    min_rating: float | None = None
    min_account_events: int = 1
    min_item_events: int = 1
    refit: bool = False

    def flags(self) -> dict[str, str]:
        def shown(value: object) -> str:
            if isinstance(value, bool):
                return "given" if value else "not given"
            if isinstance(value, tuple):
                value = ",".join(map(str, value)) or None
            return "not given" if value is None else str(value)

        return {f"--{key.replace('_', '-')}": shown(value) for key, value in self}
