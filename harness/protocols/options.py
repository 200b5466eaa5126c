"""The data flags."""

from pydantic import BaseModel, ConfigDict


class DataOptions(BaseModel):
    """Each field is the flag of the same name."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    protocol: str | None = None
    """By default, the one that cannot leak on this data."""
    max_history: int = 50
    valid_cases: int = 20_000

    def under(self, preset: str | None) -> "DataOptions":
        """A preset brings its protocol, unless one was asked for."""
        return self.model_copy(update={"protocol": self.protocol or preset})
