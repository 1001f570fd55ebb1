"""Reads a time as people mean it, or says why it could mean two."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, partial
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

_EXAMPLE = "Write it as 2026-10-02 15:04."
# dateutil follows POSIX, for which GMT+2 is two hours behind Greenwich. People mean ahead.
_OFFSET = re.compile(r"\(?\b(?:GMT|UTC) ?([+-][\d:]+)\)?(?: \(.*\))?", re.IGNORECASE)
_PLACE = re.compile(r"[A-Z][a-z]+(?:/[\w-]+)+")


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """A time with its offset. `zone` is for text that names none. Raises ValueError."""
    plain = _OFFSET.sub(r"\1", text.replace("\N{MINUS SIGN}", "-"))
    if (place := _PLACE.search(plain)) and place[0] in _zones():
        plain, zone = plain.replace(place[0], ""), ZoneInfo(place[0])
    names: list[str] = []

    def note_name(name: str | None, offset: int | None) -> int | None:
        names.extend([name] if name and offset is None else [])
        return offset

    parse = partial(parser.parse, plain, tzinfos=note_name)
    try:
        # Two readings differ if the text leaves open the order, the day or the time of day.
        moment = parse(default=datetime(2000, 1, 1, 0))
        other = parse(default=datetime(2004, 3, 2, 1), dayfirst=not re.match(r"\d{4}", text))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text!r} is not a time. {_EXAMPLE}") from error
    if moment != other:
        raise ValueError(f"{text!r} could mean two times. {_EXAMPLE}")
    if names:
        offset = _offset_called(names[0], moment.year, zone)
    else:
        offset = moment.replace(tzinfo=moment.tzinfo or zone).utcoffset()
    if offset is None:
        why = f": {names[0]} is unknown or has several meanings" if names else ""
        raise ValueError(
            f"{text!r} names no time zone{why}. Give the zone, as in --timezone Europe/Paris, "
            "or write its offset, as in +02:00."
        )
    return moment.replace(tzinfo=timezone(offset))


@cache
def _offset_called(name: str, year: int, zone: tzinfo | None) -> timedelta | None:
    """What an abbreviation such as EDT means in `zone` or else, if they agree, in all zones."""
    for zones in ([zone] if zone else [], map(ZoneInfo, _zones())):
        seasons = [datetime(year, month, 1, tzinfo=each) for each in zones for month in (1, 7)]
        offsets = {season.utcoffset() for season in seasons if season.tzname() == name}
        if len(offsets) == 1:
            return offsets.pop()
    return None


@cache
def _zones() -> set[str]:
    return available_timezones()
