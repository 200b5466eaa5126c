"""What next-item networks share: their targets, output layer and loss."""

from dataclasses import replace
from typing import Any, ClassVar, Literal, cast

import torch
from pydantic import Field
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from lightning_models.base import Need, TrainedConfig, TrainedRecommender
from lightning_models.data.histories import Histories
from lightning_models.data.indices import IndexedBatch, IndexedCuts, Targets, places
from lightning_models.data.log import Catalogue, Log
from lightning_models.data.windows import Batch, Batches, Windows
from lightning_models.decoders.item_scores import item_scores
from lightning_models.decoders.softmax_loss import sampled_softmax_loss, softmax_loss
from lightning_models.layers.counts import ItemCounts
from lightning_models.layers.dropout import Dropout
from lightning_models.layers.item_features import ItemFeatures
from lightning_models.layers.optimisers import WarmingAdamW

SAMPLE_POWER = 0.75
"""A sampled softmax draws items in proportion to (training count + 1) to this power."""


class SequenceConfig(TrainedConfig):
    hidden_size: int = Field(90, ge=1)
    """Size of the item embeddings and of every hidden state."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """Share of units dropped from the item embeddings and from the output layer's input."""
    averaging: float = Field(0.2, ge=0, le=1)
    """The weights that are kept are a running mean over about this last share of the steps."""
    weight_decay: float = Field(0.1, ge=0)
    """AdamW's decay of the matrices and embeddings."""
    warm_up: int = Field(30, ge=0)
    """Steps over which the learning rate rises from zero."""
    start: Literal["popularity", "uniform"] = "popularity"
    """What the output layer's bias predicts before training."""
    clip: float = Field(5.0, gt=0)
    """Gradients are clipped by value to this size."""
    targets: Literal["all", "last"] = "all"
    """Train on every event, or on each sequence's last event in each domain."""
    softmax: Literal["full", "sampled"] = "sampled"
    """How cross-entropy is computed in training. Ranking is always over the whole catalogue."""
    softmax_samples: int = Field(1024, ge=1)
    """Items drawn per step for a sampled softmax. A domain with no more than this gets the full."""
    fixed_shapes: bool = False
    """Pad steps to a few shapes, so that `--gpu-mode fast` replays your own network's as graphs."""
    item_features: bool = False
    """Add the item table's features to the items' embeddings, so that new items can be ranked."""
    id_dropout: float = Field(0.3, ge=0, le=1)
    """With `item_features`, the share of the items that a training step knows by features alone."""

    never_searched: ClassVar[frozenset[str]] = frozenset({"targets", "softmax", "fixed_shapes"})
    plain: ClassVar[dict[str, Any]] = {
        "averaging": 0,
        "weight_decay": 0,
        "warm_up": 0,
        "start": "uniform",
        "softmax": "full",
    }


class RecurrentConfig(SequenceConfig):
    """A GRU learns best at a far higher rate than attention does."""

    lr: float = Field(0.012, gt=0)
    """Adam's learning rate."""
    dropout: float = Field(0.35, ge=0, lt=1)
    """Share of units dropped from the item embeddings and from the output layer's input."""


class SequenceRecommender[S: SequenceConfig](TrainedRecommender[S]):
    """A network that sums up a history as one vector per domain. Subclasses write `represent`."""

    needs = frozenset({"order"})
    captured = False
    """The trainer sets it while it replays steps as CUDA graphs. Batches then have fixed shapes,
    and come without their `targets`, which are quicker to find on the GPU than to copy there."""

    def __init__(
        self, config: S, catalogue: Catalogue, width: int, embedding: int | None = None
    ) -> None:
        """`width` is a summary's size, and `embedding` an item's if that is not `hidden_size`."""
        super().__init__(config, catalogue)
        self.dropout = Dropout(config.dropout)
        self.outputs = nn.ModuleList(nn.Linear(width, size) for size in catalogue.sizes)
        self.counts = ItemCounts(catalogue)
        self._item_features = None
        if config.item_features is True:  # A subclass may use the name for a path.
            size = embedding or config.hidden_size
            self._item_features = ItemFeatures(catalogue, size, width, config.id_dropout)

    @classmethod
    def needs_with(cls, config: S) -> frozenset[Need]:
        return cls.needs | {"item table"} if config.item_features is True else cls.needs

    def prepare(self, train: Log) -> None:
        self.counts.count(train)
        if features := self._item_features:
            values = self.workshop.shared("item features", self.catalogue.items.features)
            features.values, features.seen = torch.tensor(values), self.counts.counts > 0
        for domain, output in enumerate(self.outputs if self.config.start == "popularity" else ()):
            log_counts = (self.counts(domain) + 1.0).log()
            output.get_parameter("bias").detach().copy_(log_counts - log_counts.mean())

    def represent(self, histories: Histories, cuts: dict[int, Tensor]) -> dict[int, Tensor]:
        """For each domain in `cuts`, [B, T] to [B, T, width].

        Entry (b, t) may depend only on the first `cuts[domain][b, t]` events of history b.
        """
        raise NotImplementedError

    def with_features(self, table: Tensor, domain: int | None = None) -> Tensor:
        """A table of embeddings, of one domain or of all, as `item_features` makes it."""
        return self._item_features.embeddings(table, domain) if self._item_features else table

    def output_rows(self, domain: int) -> tuple[Tensor, Tensor]:
        """The output layer's weight [items, width] and bias, with any item features."""
        output = cast(nn.Linear, self.outputs[domain])
        if self._item_features:
            return self._item_features.output(output.weight, output.bias, domain)
        return output.weight, output.bias

    def build_indices(self, histories: Histories, cuts: dict[int, Tensor], fixed: bool) -> Any:
        """Any index tensors that `represent` needs and whose shapes depend on the batch's values.

        In training they are built on the CPU beforehand, so that a GPU never waits. With `fixed`,
        their shapes should depend on the batch's shapes alone.
        """

    def indices_for(self, histories: Histories, cuts: dict[int, Tensor]) -> Any:
        """What `build_indices` gives, on the histories' device. For `represent` to call."""
        if isinstance(cuts, IndexedCuts) and cuts.histories is histories:
            return cuts.indices
        return self.build_indices(histories, cuts, False)

    def loss(
        self, summary: Tensor, target: Tensor, domain: int, barred: Tensor | None = None
    ) -> Tensor:
        """The loss summed over Q targets of one domain, from [Q, width] and [Q].

        The items in `barred` [Q, N] do not compete with their row's target. Under `fixed_shapes`,
        a target may be -1, which must add nothing.
        """
        given = summary, *self.output_rows(domain), target
        return self._cross_entropy(given, self.counts(domain), barred)

    def summed_loss(self, summaries: dict[int, Tensor], batch: IndexedBatch) -> Tensor:
        """Over all of the batch's targets, from what `represent` gives for it."""
        total = batch.histories.item.new_zeros((), dtype=next(self.parameters()).dtype)
        for domain, summary in summaries.items():
            targets = batch.targets[domain]
            total = total + self.loss(self.dropout(targets.take(summary)), targets.item, domain)
        return total

    def joint_loss(self, summaries: dict[int, Tensor], batch: IndexedBatch) -> Tensor:
        """The same, but each target competes with the items of every domain."""
        targets, offsets = batch.targets, self.catalogue.offsets.tolist()
        summary = torch.cat([targets[domain].take(each) for domain, each in summaries.items()])
        items = [(targets[d].item + offsets[d]).where(targets[d].item >= 0, -1) for d in summaries]
        layers = map(self.output_rows, range(len(self.outputs)))
        weight, bias = map(torch.cat, zip(*layers, strict=True))
        given = summary, weight, bias, torch.cat(items)
        return self._cross_entropy(given, self.counts.counts, None)

    def _cross_entropy(
        self, given: tuple[Tensor, Tensor, Tensor, Tensor], counts: Tensor, barred: Tensor | None
    ) -> Tensor:
        samples = self.config.softmax_samples
        if self.config.softmax == "full" or len(counts) <= samples:
            return softmax_loss(*given, barred)
        return sampled_softmax_loss(*given, (counts + 1.0) ** SAMPLE_POWER, samples, barred)

    def windows(self, train: Log, max_history: int) -> Batches:
        return Windows(train, self.config.targets, max_history)

    def batches(self, train: Log, max_history: int) -> DataLoader:
        windows = self.windows(train, max_history)
        numbers = cast(Dataset, range(len(windows)))
        return DataLoader(
            numbers,
            self.config.batch_size,
            shuffle=True,
            collate_fn=lambda chosen: self.index_batch(windows.batch(chosen)),
        )

    def _has_fixed_shapes(self) -> bool:
        return self.config.fixed_shapes or self.captured

    def index_batch(self, batch: Batch) -> IndexedBatch:
        size, fixed, catalogue = len(batch.histories.item), self._has_fixed_shapes(), self.catalogue
        if fixed:
            assert catalogue.max_history
            batch = batch.padded(self.config.batch_size, catalogue.max_history, len(self.outputs))
        histories, cuts, items = batch
        indexed = IndexedCuts(cuts, histories, self.build_indices(histories, cuts, fixed))
        ready = IndexedBatch(indexed, items, {}, torch.tensor(size))
        return ready if self.captured else self.with_targets(ready)

    def with_targets(self, batch: IndexedBatch) -> IndexedBatch:
        plain, fixed = Batch(batch.histories, batch.cuts, batch.items), self._has_fixed_shapes()
        return replace(batch, targets={d: self.find_targets(plain, d, fixed) for d in batch.cuts})

    def find_targets(self, batch: Batch, domain: int, fixed: bool) -> Targets:
        items = batch.items[domain].flatten()
        place = places(items >= 0, fixed)
        return Targets(place, items[place])

    def training_step(self, batch: IndexedBatch, *_: Any) -> Tensor:
        """PSJNet's Eq. 16 and 17: summed over positions and domains, averaged over sequences."""
        return self.summed_loss(self.represent(batch.histories, batch.cuts), batch) / batch.size

    def work(self, train: Log) -> int:
        return len(train) if self.config.targets == "all" else len(train.as_given.finals())

    def configure_optimizers(self) -> OptimizerLRScheduler:
        matrices = [parameter for parameter in self.parameters() if parameter.dim() > 1]
        vectors = [parameter for parameter in self.parameters() if parameter.dim() <= 1]
        decays = (matrices, self.config.weight_decay), (vectors, 0)
        groups = [{"params": parameters, "weight_decay": decay} for parameters, decay in decays]
        return WarmingAdamW(groups, self.config.lr, self.config.warm_up)

    def configure_gradient_clipping(self, optimizer: Any, *_: Any, **__: Any) -> None:
        self.clip_gradients(optimizer, self.config.clip, "value")

    def score(self, histories: Histories, domain: int) -> Tensor:
        summary = self.represent(histories, {domain: histories.length[:, None]})[domain]
        return item_scores(summary[:, 0], *self.output_rows(domain))

    def initialise(self) -> None:
        """Xavier for every matrix and zero for every bias.

        Other vectors, such as a LayerNorm's gain, and frozen parameters stay as they were made.
        """
        for name, parameter in self.named_parameters():
            owner, _, own_name = name.rpartition(".")
            module = self.get_submodule(owner)
            kept = isinstance(module, nn.LayerNorm | nn.RMSNorm) or not parameter.requires_grad
            if kept or owner.startswith("_item_features"):
                continue
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)
                if (padding := getattr(module, "padding_idx", None)) is not None:
                    nn.init.zeros_(parameter[padding])
            elif "bias" in own_name:
                nn.init.zeros_(parameter)
