"""The settings of `ranker`."""

from typing import Literal, Self

from pydantic import Field

from lightning_models.base import ModelConfig


class RankerConfig(ModelConfig):
    candidates: int = Field(100, ge=2, le=2000)
    """Items that the trees order for a case. The others follow, in the order proposed."""
    cases: int = Field(100_000, ge=1)
    """The most training cases, over all domains."""
    folds: int = Field(10, ge=2, le=100)
    """Groups of accounts. A training case's features come from the groups other than its own."""
    trees: int = Field(600, ge=0)
    """The most trees. Boosting stops once it no longer helps a tenth of the cases, kept aside."""
    leaves: int = Field(63, ge=2)
    """The most leaves of a tree."""
    lr: float = Field(0.05, gt=0)
    """What each tree's step is multiplied by."""
    l2: float = Field(3.0, ge=0)
    """The penalty on a leaf's squared value."""
    feature_share: float = Field(0.2, gt=0, le=1)
    """The share of the features that a tree may use."""
    random_splits: bool = True
    """Whether a leaf tries one threshold at random for each feature, and not every one."""
    network: Literal["none", "sasrec", "gru4rec-repeat"] = "none"
    """A sequence network whose score is a feature. One is trained for each fold."""
    network_epochs: int = Field(3, ge=1)
    """How long each of those is trained."""
    ease: bool = True
    """Whether `ease`'s score is a feature."""
    stan: bool = True
    """Whether `stan`'s scores are features."""
    times: bool = True
    """Whether the events' times are used, where the data has them."""
    cross_domain: bool = True
    """Whether events of the other domains are used."""
    item_features: bool = False
    """Whether the item table's features are used, so that new items can be ranked."""

    def for_part(self, events: int, of: int) -> Self:
        return self.model_copy(update={"cases": max(1, min(self.cases, of) * events // of)})
