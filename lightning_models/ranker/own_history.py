"""What a case's own history says of its candidates. No other account's events are in it.

B histories have N events of the asked domain, newest first, and C candidates.
"""

import numpy as np
import torch

from lightning_models.data.histories import Histories

Features = dict[str, np.ndarray]
"""By name, [B, C]; or [B, 1] for what a case's candidates share. NaN where there is none."""

LOOKED_BACK = 4
"""The arrays have at least this many columns, so that the newest few events can be indexed."""


class OwnPast:
    def __init__(self, histories: Histories, domain: int) -> None:
        own = histories.domain == domain
        self.events = histories.length.numpy()[:, None]
        self.length = own.sum(1, keepdim=True).numpy()
        width = max(LOOKED_BACK, int(self.length.max()))
        self.real = np.arange(width) < self.length
        row, column = own.nonzero().numpy().T
        age = self.length[row, 0] - own.cumsum(1).numpy()[row, column]

        def newest_first(values: np.ndarray | float, padding: float) -> np.ndarray:
            laid = np.full(self.real.shape, padding)
            laid[row, age] = values
            return laid

        self.item = newest_first(histories.item.numpy()[row, column], -1)
        self.others_since = newest_first(self.events[row, 0] - 1 - column - age, np.nan)
        """[B, N] Events of other domains since each."""
        time = histories.time
        self.time = newest_first(np.nan if time is None else time.numpy()[row, column], np.nan)

    def sizes(self) -> Features:
        return {"own events": self.length, "other events": self.events - self.length}

    def patterns(self, candidates: np.ndarray) -> Features:
        """Where and how often each candidate came, and whether it came after what is newest now."""
        item, age = self.item, np.arange(self.item.shape[1])
        older, newer = _shifted(item, 1), _shifted(item, -1)
        last, second, third = (item[:, at : at + 1] for at in range(3))
        after_last = (older == last) & (last >= 0)
        after_two = after_last & (_shifted(item, 2) == second)
        visit_ends = self.others_since != _shifted(self.others_since, -1, 0)
        visit_opens = self.others_since != _shifted(self.others_since, 1, np.nan)
        weights = {
            "times": np.ones_like(item),
            **{f"times, fading {f}": f**age * self.real for f in (0.5, 0.8, 0.95)},
            "after last": after_last,
            "after last, fading": after_last * 0.85**age,
            "after last two": after_two * 0.95**age,
            "after last three": after_two & (_shifted(item, 3) == third),
            "after second": older == second,
            "two after last": (_shifted(item, 2) == last) * 0.95**age,
            "before last": newer == last,
            "before second": newer == second,
            "bounced": _shifted(item, 2) == item,
            "opened a visit": visit_opens,
            "ended a visit": visit_ends,
            "in this visit": self.others_since == self.others_since[:, :1],
        }
        match = torch.from_numpy(candidates[:, :, None] == item[:, None])  # [B, C, N]
        weighed = np.stack(list(weights.values()), -1, dtype=np.float64)
        sums = (match.double() @ torch.from_numpy(weighed)).numpy()
        features = dict(zip(weights, np.moveaxis(sums, -1, 0), strict=True))

        count, seen = match.cumsum(2, dtype=torch.int16), features["times"]
        ages = [(count < nth).sum(2).numpy() for nth in (1, 2, 3)]
        ages = [np.where(seen > nth, each, np.nan) for nth, each in enumerate(ages)]
        newest = np.nan_to_num(ages[0]).astype(int)
        is_newest = _is_first(item) & self.real
        is_oldest = _is_first(item[:, ::-1])[:, ::-1] & self.real

        def at_newest(values: np.ndarray) -> np.ndarray:
            return np.where(seen > 0, np.take_along_axis(values, newest, 1), np.nan)

        def recent(flags: np.ndarray, fade: float) -> np.ndarray:
            weight = fade**age * self.real
            return (flags * weight).sum(1, keepdims=True) / (weight.sum(1, keepdims=True) + 1)

        return features | {
            "age": ages[0],
            "second age": ages[1],
            "third age": ages[2],
            "last gap": ages[1] - ages[0],
            "age less gap": 2 * ages[0] - ages[1],
            "share": seen / np.maximum(self.length, 1),
            "distinct since": at_newest(is_newest.cumsum(1)),
            "new since": at_newest(is_oldest.cumsum(1) - is_oldest),
            "others since": at_newest(self.others_since),
            "distinct": is_newest.sum(1, keepdims=True),
            "new share": recent(is_oldest, 1.0),
            "new lately": recent(is_oldest, 0.7),
            "bounces lately": recent(weights["bounced"], 0.8),
            "last's times": (item == last).sum(1, keepdims=True) * (last >= 0),
            "last's followers": after_last.sum(1, keepdims=True),
            "last's gap": _first_age((item == last) & (age > 0) & self.real),
            "second's gap": _first_age((item == second) & (age > 1) & self.real),
            "visit's length": weights["in this visit"].sum(1, keepdims=True),
            "others since last": self.others_since[:, :1],
            "others before visit": np.take_along_axis(
                _shifted(self.others_since, 1, np.nan), visit_opens.argmax(1)[:, None], 1
            ),
        }

    def pauses(self, now: np.ndarray, candidates: np.ndarray) -> Features:
        """Seconds before `now` [B]."""
        ago = now[:, None] - self.time
        match = candidates[:, :, None] == self.item[:, None]
        newest = np.take_along_axis(ago, match.argmax(2), 1)
        return {
            "seconds since": np.where(match.any(2), newest, np.nan),
            **{f"seconds since event {age + 1}": ago[:, [age]] for age in (0, 1, 3)},
            "at last's time": (ago == ago[:, :1]).sum(1, keepdims=True),
        }


def _shifted(values: np.ndarray, by: int, padding: float = -2) -> np.ndarray:
    """Each event's value is that of the event `by` places older."""
    padded = np.pad(values, ((0, 0), (abs(by), abs(by))), constant_values=padding)
    return padded[:, abs(by) + by :][:, : values.shape[1]]


def _is_first(item: np.ndarray) -> np.ndarray:
    """[B, N] Whether no earlier column of its row has the same item."""
    order = item.argsort(1, kind="stable")
    first = np.empty(item.shape, bool)
    np.put_along_axis(first, order, np.diff(np.take_along_axis(item, order, 1), prepend=-3) != 0, 1)
    return first


def _first_age(flags: np.ndarray) -> np.ndarray:
    return np.where(flags.any(1), flags.argmax(1), np.nan)[:, None]
