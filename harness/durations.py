"""Lengths of time, as people write them."""

import re

from harness.errors import UserError

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
PART = r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def parse_duration(text: str, flag: str) -> float:
    """Seconds. A bare number is refused, since it could be any unit."""
    lowered = text.strip().lower()
    seconds = sum(float(number) * UNITS[unit[0]] for number, unit in re.findall(PART, lowered))
    if not seconds or not re.fullmatch(f"(?:{PART})+", lowered):
        raise UserError(f"{flag} {text} is not a length of time such as 8h, 90m or 1h30m.")
    return seconds


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
