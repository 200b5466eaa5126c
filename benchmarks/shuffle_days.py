"""Copies a folder in ABXI's layout, with each day's training events in a random order.

The published file lists a day's events by rising item id, which a model can learn. In the copy it
cannot. Each line's last two events stay, so the validation and test targets are the same.

Usage: python benchmarks/shuffle_days.py FOLDER COPY
"""

import random
import shutil
import sys
from pathlib import Path


def shuffled(line: str, rng: random.Random) -> str:
    user, *events = line.split()
    training = sorted(events[:-2], key=lambda event: (int(event.partition("|")[2]), rng.random()))
    return " ".join([user, *training, *events[-2:]]) + "\n"


if __name__ == "__main__":
    source, copy = sys.argv[1:] if len(sys.argv) == 3 else sys.exit(__doc__)
    shutil.copytree(source, copy, copy_function=shutil.copyfile)
    (file,), rng = Path(copy).glob("*_preprocessed.txt"), random.Random(0)
    file.write_text("".join(shuffled(line, rng) for line in file.read_text().splitlines()))
