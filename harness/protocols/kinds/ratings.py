"""`ratings`, as in CDT's paper: a target domain is split 50/10/40, and the others all train."""

from harness.data.events import Dataset
from harness.protocols.held_out_items import split_items
from harness.protocols.options import DataOptions
from harness.protocols.protocol import Protocol
from harness.protocols.split import Split


class Ratings(Protocol):
    name = "ratings"
    shares_accounts = True
    takes_train_share = True

    def asks_next_item(self, dataset: Dataset) -> bool:
        return False

    def split(self, dataset: Dataset, options: DataOptions) -> list[Split]:
        return split_items(dataset.events, options, self.metrics(dataset))
