"""Times as people type them."""

from datetime import datetime

import pytest

from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.text import when

pytestmark = pytest.mark.platform

TOKYO, NEW_YORK = "JST-9", "EST5EDT,M3.2.0,M11.1.0"


def instant(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["09:00", "9:00", "9am", " 9 AM ", "9時", "０９：００", "today 9:00", "午前9時"], "2026-06-02T09:00"),
        (["11:00", "yesterday 11am"], "2026-06-01T11:00"),
        (["9pm", "21:00", "午後9時"], "2026-06-01T21:00"),
        (["2h", "120m", "2 hours ago", "1h60m", "2時間前", "7200s"], "2026-06-02T08:30"),
        (["last 2 hours", "past 120 min", "過去2時間", "直近120分間"], "2026-06-02T08:30"),
        (["today", "今日", "2026-06-02", "2026/6/2", "2026年6月2日", "June 2, 2026", "2 Jun 2026"], "2026-06-02T00:00"),
        (["yesterday", "20260601", "2026-05-31T15:00:00Z", "2026-05-31 17:00+02:00"], "2026-06-01T00:00"),
        (["25/05/2026", "05/25/2026", "25.05.2026"], "2026-05-25T00:00"),
        (["monday", "Mon", "last Monday", "月曜日", "月曜", "this week", "This-Week", "今週"], "2026-06-01T00:00"),
        (["tuesday", "火曜日"], "2026-06-02T00:00"),
        (["last tuesday", "Tuesday, May 26, 2026"], "2026-05-26T00:00"),
        (["friday 14:00", "Fri at 2pm", "金曜日14時"], "2026-05-29T14:00"),
        (["last week", "lastweek", "先週"], "2026-05-25T00:00"),
        (["this month", "今月"], "2026-06-01T00:00"),
        (["last month", "先月"], "2026-05-01T00:00"),
    ],
)
def test_spellings_in_tokyo(zone, spellings, expected):
    zone(TOKYO)
    at = instant("2026-06-02T10:30+09:00")
    assert {text: when.parse(text, at) for text in spellings} == dict.fromkeys(spellings, instant(expected + "+09:00"))


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("09:00", "2026-03-08T08:00-04:00", "2026-03-07T09:00-05:00"),
        ("09:00", "2026-11-01T08:00-05:00", "2026-10-31T09:00-04:00"),
        ("today", "2026-03-08T08:00-04:00", "2026-03-08T00:00-05:00"),
        ("this week", "2026-03-08T23:00-04:00", "2026-03-02T00:00-05:00"),
        ("last month", "2026-01-31T08:00-05:00", "2025-12-01T00:00-05:00"),
        ("01:30", "2026-11-01T01:10-05:00", "2026-11-01T01:30-04:00"),
        ("01:30", "2026-11-01T01:40-05:00", "2026-11-01T01:30-05:00"),
    ],
)
def test_across_a_daylight_saving_change(zone, text, at, expected):
    zone(NEW_YORK)
    assert when.parse(text, instant(at)) == instant(expected)


@pytest.mark.parametrize(
    "text", ["9", "25:00", "13pm", "soon", "2026-02-30", "2 fortnights", "9" * 5000, "\0", "month"]
)
def test_bad_time_lists_the_accepted_forms(text):
    with pytest.raises(BridgeError, match=r"09:00, 9am, .*yesterday"):
        when.parse(text, when.now())


def test_ambiguous_date_names_both_readings():
    with pytest.raises(BridgeError, match="2026-01-02 or 2026-02-01"):
        when.parse("01/02/2026", when.now())


def test_capital_m_is_not_guessed():
    with pytest.raises(BridgeError, match="minutes or months"):
        when.parse("6M", when.now())


@pytest.mark.parametrize(
    ("since", "until", "end"), [("2026-05-20", "2026/5/20", "23:59:59.999"), ("2026-05-20 09:00", "17:00", "17:00")]
)
def test_period_within_one_day(zone, since, until, end):
    zone(TOKYO)
    assert when.parse_range(since, until, instant("2026-06-02T09:30+09:00"))[1] == instant(f"2026-05-20T{end}+09:00")


def test_period_of_clock_times_that_is_still_running(zone):
    zone(TOKYO)
    period = when.parse_range("09:00", "10:00", instant("2026-06-02T09:30+09:00"))
    assert period == (instant("2026-06-02T09:00+09:00"), instant("2026-06-02T10:00+09:00"))
    with pytest.raises(BridgeError, match="Swap"):
        when.parse_range("today", "yesterday", when.now())


@pytest.mark.parametrize(
    ("since", "until", "start", "end"),
    [
        ("last week", None, "06-01T00:00", None),
        ("last week", "先週", "06-01T00:00", "06-07T23:59:59.999"),
        ("last week", "this week", "06-01T00:00", "06-08T00:00"),
        ("last month", "last month", "05-01T00:00", "05-31T23:59:59.999"),
        ("last month", "last week", "05-01T00:00", "06-01T00:00"),
        ("monday", "monday", "06-08T00:00", "06-08T23:59:59.999"),
        ("monday", "tuesday", "06-08T00:00", "06-09T23:59:59.999"),
        ("monday", "friday", "06-08T00:00", "06-12T23:59:59.999"),
        ("last thursday", "last friday", "06-04T00:00", "06-05T23:59:59.999"),
        ("monday 9am", "friday 17:00", "06-08T09:00", "06-12T17:00"),
    ],
)
def test_period_of_whole_weeks_and_days_said_on_a_wednesday(zone, since, until, start, end):
    zone(TOKYO)
    expected = tuple(time and instant(f"2026-{time}+09:00") for time in (start, end))
    assert when.parse_range(since, until, instant("2026-06-10T09:30+09:00")) == expected
