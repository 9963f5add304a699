"""ISO dates and times in labels."""

import re
from datetime import datetime, time

_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
_ZONE = r"Z|[+-][0-9]{2}(?::?[0-5][0-9])?"
_MOMENT = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[T ]{_TIME}(?:{_ZONE})?)?|({_TIME})")


def read_moment(text: str) -> datetime | time | None:
    """A date, with or without a time and zone, or a time of day. A date alone is its midnight."""
    if (match := _MOMENT.fullmatch(text.strip(" "))) is None:
        return None
    try:
        return (time if match[1] else datetime).fromisoformat(match[0])
    except ValueError:
        return None


def kind_of(moment: datetime | time) -> str:
    """Only moments of one kind can be put in order."""
    if isinstance(moment, time):
        return "a time of day"
    return "a date with a time zone" if moment.tzinfo else "a date with no time zone"
