"""The work that the driver hands to a worker, and what the worker sends back."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.evaluation.role_match import RoleMatch
from harness.registry.entry import Entry
from harness.registry.space import Settings
from harness.results.run_state import Cost, Key, Setup, label
from harness.training.progress import Epoch, Scores


@dataclass(frozen=True)
class Job:
    key: Key
    stage: Literal["trial", "seed"]
    """A search trial, or one seed of the confirmation."""
    number: int
    entry: Entry
    config: Settings
    attempt: int = 1
    alone: bool = False
    """It ran out of memory on a shared GPU, so it needs a whole one."""
    phase: Literal["whole", "preparing", "prepared"] = "whole"
    """A long preparation is a job of its own, so that it holds no GPU."""
    spent: float = 0
    """The seconds that such a preparation took."""

    @property
    def seed(self) -> int:
        return self.number if self.stage == "seed" else 0

    def __str__(self) -> str:
        return f"{label(self.key)} {self.stage} {self.number}"


@dataclass
class Running:
    """A job that has been handed out, as far as the driver has heard."""

    job: Job
    started: bool = False
    epochs: float = 0
    seconds: float = 0
    curve: list[Epoch] = field(default_factory=list)


class Node(NamedTuple):
    id: str
    name: str


@dataclass(frozen=True)
class Checking:
    """The worker is about to test its node. If it dies now, the job is not to blame."""

    node: Node


@dataclass(frozen=True)
class Unfit:
    """The node cannot train, so the job goes elsewhere as if it had never been tried."""

    node: Node
    problem: str


@dataclass(frozen=True)
class Note:
    """Something that the user should know, said once per sweep."""

    text: str


@dataclass(frozen=True)
class Alive:
    """Sent at the start, then every few seconds while the job makes progress."""

    epochs: float
    seconds: float


@dataclass(frozen=True)
class Validated:
    epoch: Epoch
    seconds: float


@dataclass(frozen=True)
class Footprint:
    """The bytes of a GPU that a fit has needed so far, and those that the GPU has."""

    peak: int
    total: int


@dataclass(frozen=True)
class Prepared:
    """The job's first phase is over."""

    seconds: float


@dataclass(frozen=True)
class Done:
    seconds: float
    objective: float
    epochs: list[Epoch]
    best_epoch: dict[str, float]
    valid: Scores
    files: dict[str, bytes] = field(default_factory=dict)
    """A confirmed run's files. They travel through Ray, so nodes need no shared disk."""
    setup: Setup = field(default_factory=Setup)
    roles: dict[str, RoleMatch] = field(default_factory=dict)
    cost: Cost | None = None


@dataclass(frozen=True)
class Failed:
    """The model is at fault, so another attempt would fail too."""

    cause: str
    traceback: str = ""


@dataclass(frozen=True)
class Lost:
    """The worker is at fault, so the job is tried again."""

    cause: str
    alone: bool = False


Outcome = Prepared | Done | Failed | Lost | Unfit
Message = Checking | Note | Alive | Validated | Footprint | Outcome
