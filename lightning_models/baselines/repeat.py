"""The sequence baselines with the repeat-or-explore decoder."""

from pydantic import Field

from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.baselines.sasrec import SASRec, SASRecConfig
from lightning_models.data.log import Catalogue
from lightning_models.repeat_or_explore import RepeatOrExplore


class GRU4RecRepeatConfig(GRU4RecConfig):
    lr: float = Field(0.008, gt=0)
    """Adam's learning rate."""


class GRU4RecRepeat(RepeatOrExplore[GRU4RecConfig], GRU4Rec):
    Config = GRU4RecRepeatConfig

    def __init__(self, config: GRU4RecConfig, catalogue: Catalogue) -> None:
        GRU4Rec.__init__(self, config, catalogue)
        self.add_pointers()


class SASRecRepeat(RepeatOrExplore[SASRecConfig], SASRec):
    def __init__(self, config: SASRecConfig, catalogue: Catalogue) -> None:
        SASRec.__init__(self, config, catalogue)
        self.add_pointers()
