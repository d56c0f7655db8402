"""Times as people type them. Instants are UTC milliseconds; the zone is the system's."""

from __future__ import annotations

import re
import time
import unicodedata
from datetime import date, datetime, timedelta, timezone

from ..errors import BridgeError
from .strings import one_line

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
# Clocks differ a little. A time further ahead than this was written by one that was wrong.
CLOCK_TOLERANCE = 5 * MINUTE
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_FORMS = (
    "09:00, 9am, 30m, 2h, 3d, 1w, today, yesterday, monday, 'this week', 'last week', 'this month', "
    "2026-06-01, '2026-06-01 09:00' or 2026-06-01T09:00:00Z"
)
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒"), SECOND),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "分"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "時間"), HOUR),
    **dict.fromkeys(("d", "day", "days", "日"), DAY),
    **dict.fromkeys(("w", "week", "weeks", "週間"), 7 * DAY),
}
_DAYS_AGO = {"today": 0, "今日": 0, "yesterday": 1, "昨日": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY_NUMBERS = {
    name: number
    for number, (english, kanji) in enumerate(zip(_WEEKDAYS, "月火水木金土日", strict=True))
    for name in (english, english[:3], f"{kanji}曜日", f"{kanji}曜")
}
_WEEKDAY = rf"(?P<last>last )?(?P<name>{'|'.join(_WEEKDAY_NUMBERS)})(?![a-z]),? ?(?:at )?(?P<clock>.*)"
_JAPANESE_PERIODS = {"今週": "this week", "先週": "last week", "今月": "this month", "先月": "last month"}
_SPAN_PART = r"(\d+(?:\.\d+)?) ?([a-z]+|秒|分|時間|日|週間)"
_MONTH = rf"(?P<name>{'|'.join(MONTHS)})[a-z]*\.?"
_DATES = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
    rf"(?:[a-z]+,? )?{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    rf"(?:[a-z]+,? )?(?P<day>\d\d?)[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
)
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:時](?P<minute>\d\d?)分?(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?P<kanji>時))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)


def now() -> int:
    return time.time_ns() // 1_000_000


def local(instant: int) -> datetime:
    return datetime.fromtimestamp(instant / 1000, timezone.utc).astimezone()


def utc_text(instant: int) -> str:
    return datetime.fromtimestamp(instant / 1000, timezone.utc).isoformat(timespec="seconds")


def ago(span: int) -> str:
    for unit, size in (("d", DAY), ("h", HOUR), ("min", MINUTE)):
        if span >= 2 * size:
            return f"{span // size} {unit} ago"
    return f"{max(span, 0) // SECOND} s ago"


def parse(text: str, at: int) -> int:
    """The instant that the text means when it is said at ``at``."""
    if re.fullmatch(r"\d+ ?M", text.strip()):
        raise BridgeError("BadTime", "M could be minutes or months. Write 6min for minutes, or 180d for six months.")
    try:
        instant = _instant(_tidy(text), at)
        return max(instant, DAY)  # Windows has no local time before 1970.
    except (ValueError, OverflowError, OSError) as error:
        message = f"Cannot read '{one_line(text, 60)}' as a time. Use {_FORMS}."
        raise BridgeError("BadTime", message) from error


def parse_range(since: str | None, until: str | None, at: int) -> tuple[int | None, int | None]:
    """The first and the last instant of a period. Either can be open."""
    start = parse(since, at) if since else None
    end = parse(until, at) if until else None
    if not (since and until and start and end):
        return start, end
    today = local(at).date()
    if last_day := _last_day_of_span(_tidy(since), _tidy(until), today):
        return start, _on(last_day, "23:59:59.999")[1]
    day, clock = _split_date(_tidy(since), today)
    if day and not clock and end == start and not _calendar_period(_tidy(until), today):
        return start, _on(day, "23:59:59.999")[1]
    # At 09:30, "from 09:00 to 10:00" ends today, although the last 10:00 was yesterday.
    if re.fullmatch(_CLOCK, _tidy(until)) and (end < start or (day and clock)):
        end = parse(until, start + DAY)
    elif re.fullmatch(_WEEKDAY, _tidy(until)) and end < start and day:
        end = parse(until, _on(day + timedelta(6), "12:00")[0])
    if end < start:
        raise BridgeError("BadTime", "The end of the period lies before its start. Swap the two times.")
    return start, end


def _last_day_of_span(since: str, until: str, today: date) -> date | None:
    """The last day of a period that is given as the same week or month twice, or as two weekdays."""
    (first, first_clock), (last, _) = _split_date(since, today), _split_date(until, today)
    if not first or first_clock or not last:
        return None
    if (period := _calendar_period(since, today)) and period == _calendar_period(until, today):
        return period[1]
    if all(text.removeprefix("last ") in _WEEKDAY_NUMBERS for text in (since, until)):
        return last if last >= first else first + timedelta((last - first).days % 7)
    return None


def parse_span(text: str) -> int:
    """A length of time; a bare number is seconds."""
    tidy = re.sub(r"^(\d+):(\d\d):(\d\d)$", r"\1h\2m\3s", _tidy(text))
    span = _span(tidy + "s" if tidy[-1:].isdigit() else tidy)
    if span is None:
        raise BridgeError("BadTime", f"Cannot read '{one_line(text, 60)}' as a length of time. Use 90, 90s, 5m or 1h.")
    return span


def _tidy(text: str) -> str:
    tidy = " ".join(unicodedata.normalize("NFKC", text[:100]).lower().split())
    return re.sub(r"午([前後]) ?(.+)", lambda half: half[2] + ("am" if half[1] == "前" else "pm"), tidy)


def _span(text: str) -> int | None:
    if not re.fullmatch(rf"(?:{_SPAN_PART} ?)+", text):
        return None
    parts = re.findall(_SPAN_PART, text)
    if any(unit not in _UNITS for _, unit in parts):
        return None
    return round(sum(float(number) * _UNITS[unit] for number, unit in parts))


def _instant(text: str, at: int) -> int:
    if text == "now":
        return at
    span = _span(re.sub(r"^(?:-|last |past |過去|直近)|(?: ago|前|(?<=[日分])間)$", "", text))
    if span is not None:
        return at - span
    today = local(at).date()
    day, clock = _split_date(text, today)
    if day:
        return _on(day, clock or "0:00")[0]
    return max(instant for back in (0, 1, 2) for instant in _on(today - timedelta(back), clock) if instant <= at)


def _split_date(text: str, today: date) -> tuple[date | None, str]:
    """The day with which the text begins, if any, and the rest of the text."""
    if period := _calendar_period(text, today):
        return period[0], ""
    for word, back in _DAYS_AGO.items():
        if text.startswith(word):
            return today - timedelta(back), text[len(word) :].strip().removeprefix("at ")
    for pattern in _DATES:
        if match := re.match(pattern + r"(?:t|,? |$|(?<=日))", text):
            return _date(match.groupdict()), text[match.end() :]
    if match := re.fullmatch(_WEEKDAY, text):
        back = (today.weekday() - _WEEKDAY_NUMBERS[match["name"]]) % 7
        return today - timedelta(back or (7 if match["last"] else 0)), match["clock"]
    return None, text


def _calendar_period(text: str, today: date) -> tuple[date, date] | None:
    """The first and the last day of this or last week or month. A week starts on Monday."""
    match = re.fullmatch(r"(this|last)[ _-]?(week|month)", _JAPANESE_PERIODS.get(text, text))
    if not match:
        return None
    if match[2] == "week":
        monday = today - timedelta(today.weekday() + (7 if match[1] == "last" else 0))
        return monday, monday + timedelta(6)
    first = (today - timedelta(today.day if match[1] == "last" else 0)).replace(day=1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def _date(parts: dict[str, str]) -> date:
    year = int(parts["year"])
    if "one" not in parts:
        month = MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"])
        return date(year, month, int(parts["day"]))
    low, high = sorted((int(parts["one"]), int(parts["other"])))
    if low != high and high <= 12:
        choices = f"{date(year, low, high)} or {date(year, high, low)}"
        raise BridgeError("BadTime", f"That date is ambiguous: it could be {choices}. Write it year first.")
    return date(year, low, high)


def _on(day: date, clock: str) -> list[int]:
    """The instants at which a clock showed this on that day: two in the hour that daylight saving repeats."""
    match = re.fullmatch(_CLOCK, clock)
    if not match or not (match["minute"] or match["half"] or match["kanji"]):
        raise ValueError("not a time of day")
    hour = int(match["hour"])
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("not a 12-hour time")
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    zone = None
    if match["utc"] or match["sign"]:
        offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    moment = datetime(day.year, day.month, day.day, hour, int(match["minute"] or 0), int(match["second"] or 0), 0, zone)
    if day.year < 1971:
        return [0]
    milliseconds = int((match["fraction"] or "").ljust(3, "0")[:3])
    return [round(moment.replace(fold=fold).timestamp()) * 1000 + milliseconds for fold in (0, 1)]
