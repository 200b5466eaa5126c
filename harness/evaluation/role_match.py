"""The outcome of comparing roles with members. Reports read it, so it needs no torch."""

from pydantic import BaseModel


class RoleMatch(BaseModel):
    """Means over the histories."""

    histories: int
    agreement: float
    """The share of pairs of events that have one role if and only if they have one member."""
    chance: float
    roles: float
    members: float
