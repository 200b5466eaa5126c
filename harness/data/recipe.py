"""The flags of `harness data build`."""

from pydantic import NonNegativeInt, PositiveInt

from harness.options import Options, flag


class Recipe(Options):
    """The defaults are the paper's. Of a value per domain, the last serves any further domains."""

    seed: int = flag(0, "N", "Decides who shares an account.", ge=0)
    members: tuple[PositiveInt, ...] = flag(
        (2, 3, 4), "a,b", "The sizes an account may have.", min_length=1
    )
    min_item_events: tuple[NonNegativeInt, ...] = flag(
        (6, 11), "a,b", "Per domain, in order.", min_length=1
    )
    min_user_events: int = flag(11, "N", "In all domains.", ge=1)
    min_sequence_events: tuple[NonNegativeInt, ...] = flag(
        (5, 2), "a,b", "Per domain, in order.", min_length=1
    )
    max_length: int = flag(60, "N", "Of a sequence.", ge=2)
