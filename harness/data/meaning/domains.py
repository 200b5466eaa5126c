"""One domain under several spellings."""

import re
import unicodedata
from difflib import SequenceMatcher

import pandas as pd

from harness.errors import question

MAX_DOMAINS = 100
STRAY = 0.01
"""A spelling with under this share of another's rows may be a slip."""


def domain_key(name: str) -> str:
    """The same whatever the case, accents, width, spacing and stray punctuation. C# is not C."""
    text = unicodedata.normalize("NFKD", name).casefold()
    text = re.sub("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]", "", text).replace("\u2019", "'")
    return re.sub(r"[\s_\u2010-\u2015-]+", " ", text.strip(" .,;:!?*'\"\u3002")) or name


def one_spelling(events: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Each event's domain in its most frequent spelling, and a note on each other spelling."""
    domain = events["domain"]
    usual: dict[str, str] = {}
    counts = domain.value_counts()
    counts = counts[counts > 0]
    for name in counts.index:
        usual.setdefault(domain_key(name), name)
    if len(usual) > MAX_DOMAINS:
        raise question(
            f"The data has {len(usual):,} domains, and the limit is {MAX_DOMAINS}",
            ("--columns domain=", "if its category column is not the domain"),
            ("--files parts", "if its files are parts of one log"),
        )
    for key, name in usual.items():
        large = (n for n in usual.values() if counts[name] < STRAY * counts[n])
        usual[key] = next((n for n in large if _is_slip(events, name, n)), name)
    spelling = {name: usual[domain_key(name)] for name in counts.index}
    notes = [f"The domain {name} is taken as {to}." for name, to in spelling.items() if name != to]
    spelling = {name: unicodedata.normalize("NFC", to) for name, to in spelling.items()}
    if all(name == to for name, to in spelling.items()):
        return domain, notes
    return domain.astype(str).map(spelling).astype("category"), notes


def _is_slip(events: pd.DataFrame, name: str, other: str) -> bool:
    """A look-alike letter; or nearly another's name, on rows whose items are all that other's."""
    keys = domain_key(name), domain_key(other)
    if keys[1].isascii() and len(keys[0]) == len(keys[1]) and name[0].isalpha():
        differing = [own for own, theirs in zip(*keys, strict=True) if own != theirs]
        if len(differing) == 1 and "\u0370" <= differing[0] <= "\u04ff":  # Greek or Cyrillic.
            return True
    same_numbers = re.findall(r"\d+", keys[0]) == re.findall(r"\d+", keys[1])
    if not same_numbers or SequenceMatcher(None, *keys).ratio() < 0.8:
        return False
    own, theirs = (events["item"][events["domain"] == each] for each in (name, other))
    return bool(own.isin(theirs.unique()).all())
