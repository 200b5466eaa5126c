"""Where a sweep runs."""

from typing import Literal

from pydantic import BaseModel

from harness.errors import UserError


class Where(BaseModel):
    kind: Literal["local", "address", "cluster"] = "local"
    target: str = ""
    """A running Ray's address, or the absolute path of a cluster file."""
    name: str = ""
    """On a cluster, what the sweep's folder on the head is called."""

    def __str__(self) -> str:
        return {
            "local": "this machine, with an embedded Ray",
            "address": f"the Ray at {self.target}",
            "cluster": f"the cluster of {self.target}",
        }[self.kind]

    @property
    def flag(self) -> str:
        return f"--{'cluster' if self.kind == 'cluster' else 'address'} {self.target or 'local'}"

    def same_place(self, other: "Where") -> bool:
        return (self.kind, self.target) == (other.kind, other.target)


def unreachable(where: Where, reason: str) -> UserError:
    cure = f"`ray up {where.target}` starts it" if where.kind == "cluster" else "Start it"
    return UserError(
        f"Cannot reach {where} ({reason}). {cure}, or pass --address local to run on this machine."
    )
