from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.errors import UnreadableError
from cuecard.language.display import display
from cuecard.language.times import find_times, read_time

ZONE = ZoneInfo("America/New_York")
NOW = datetime(2024, 3, 13, 10, tzinfo=ZONE)  # A Wednesday.


def refusal(value, kind, **options):
    with pytest.raises(UnreadableError) as caught:
        read_time(value, kind, NOW, **options)
    return caught.value


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("day after tomorrow", "2024-03-15"),
        ("next Tuesday", "2024-03-19"),
        ("the 8th of this month", "2024-03-08"),
        ("the second Monday of next month", "2024-04-08"),
        ("ten days before June 3rd, 2025", "2025-05-24"),
        ("the ninth of May nineteen eighty-four", "1984-05-09"),
        ("Good Friday 2025", "2025-04-18"),
        ("25/12/2024", "2024-12-25"),
        ("tomorrow at 3", "2024-03-14"),
        ("the Monday after Easter 2024", "2024-04-01"),
        ("the Friday before next Friday", "2024-03-15"),
        ("tomorrow, Thursday", "2024-03-14"),
        ("tomorrow week", "2024-03-21"),
        ("a year ago yesterday", "2023-03-12"),
        ("a decade ago", "2014-03-13"),
        ("the last day of the year", "2024-12-31"),
        ("明天(周四)", "2024-03-14"),
        ("两周后的周一", "2024-03-25"),
        ("下周五", "2024-03-22"),
        ("下個禮拜天", "2024-03-24"),
        ("二〇二四年五月六日", "2024-05-06"),
        ("2024-03-15T02:00:00Z", "2024-03-14"),
    ],
)
def test_dates(value, expected):
    assert read_time(value, "date", NOW) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("half past 6 in the evening", "18:30"),
        ("quarter to 1 pm", "12:45"),
        ("evening 6:15", "18:15"),
        ("12 am", "00:00"),
        ("1930 hrs", "19:30"),
        ("7pm sharp", "19:00"),
        ("10:30", "10:30"),
        ("9am PT", "12:00"),
        ("下午三点一刻", "15:15"),
        ("中午１２：３０", "12:30"),
    ],
)
def test_times_of_day(value, expected):
    assert read_time(value, "time", NOW) == time.fromisoformat(expected)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("tomorrow at 3pm", "2024-03-14 15:00"),
        ("tonight at 1", "2024-03-14 01:00"),
        ("2 hours ago", "2024-03-13 08:00"),
        ("96 hours ago", "2024-03-09 09:00"),
        ("4 days ago", "2024-03-09 10:00"),
        ("in a day and a half", "2024-03-14 22:00"),
        ("2小时前", "2024-03-13 08:00"),
        ("明天下午3点", "2024-03-14 15:00"),
        ("北京时间明天晚上八点半", "2024-03-14 08:30"),
        ("Fri, 15 Mar 2024 08:22:00 -0700", "2024-03-15 11:22"),
        ("2024-03-15 08:22 Asia/Tokyo", "2024-03-14 19:22"),
        (1710490920, "2024-03-15 04:22"),
        ("1710490920000", "2024-03-15 04:22"),
        (datetime(2024, 3, 15, 8, 22), "2024-03-15 08:22"),
        ("08:22:00 2024 Mar 15 UTC", "2024-03-15 04:22"),
    ],
)
def test_a_datetime_comes_back_in_the_present_zone(value, expected):
    found = read_time(value, "datetime", NOW)
    assert (found.replace(tzinfo=None), found.tzinfo) == (datetime.fromisoformat(expected), ZONE)


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("2024-13-01", "date"),
        ("Feb 30", "date"),
        ("13月5日", "date"),
        ("Monday, March 15, 2024", "date"),
        ("25:00", "time"),
        ("2024-03-10 02:30", "datetime"),
        ("in 99999 years", "date"),
    ],
)
def test_an_impossible_value_is_reported(value, kind):
    assert refusal(value, kind).why == "impossible"


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("03/04/2024", "date"),
        ("Friday", "date"),
        ("March 5", "date"),
        ("last Monday", "date"),
        ("at 3", "time"),
        ("3pm", "datetime"),
        ("2024-11-03 01:30", "datetime"),
        ("2024-03-15 08:22 CST", "datetime"),
    ],
)
def test_an_ambiguous_value_lists_its_readings(value, kind):
    error = refusal(value, kind)
    assert (error.why, len(error.readings)) == ("ambiguous", 2)


@pytest.mark.parametrize(
    "value", ["no", "5", 5, "", None, True, float("nan"), "next week", "tomorrow", "9" * 5000]
)
def test_other_values_are_unreadable(value):
    assert refusal(value, "datetime").why == "unreadable"


def test_a_territory_settles_day_and_month():
    assert [read_time("03/04/2024", "date", NOW, locale).month for locale in ("en_US", "en-GB")] == [3, 4]


def test_prefer_settles_only_past_against_future():
    assert [read_time("Friday", "date", NOW, prefer=side).day for side in ("past", "future")] == [8, 15]
    assert refusal("Friday at 3", "datetime", prefer="future").why == "ambiguous"


def test_other_languages_are_read_strictly():
    assert read_time("15 de marzo de 2024", "date", NOW, "es") == date(2024, 3, 15)
    assert read_time("hace 2 horas", "datetime", NOW, "es") == NOW - timedelta(hours=2)
    assert refusal("marzo de 2024", "date", locale="es").why == "unreadable"


def test_the_present_needs_a_zone():
    with pytest.raises(UnreadableError, match="zone"):
        find_times("today", datetime(2024, 3, 13))


@pytest.mark.parametrize(
    ("text", "span", "kind", "reading"),
    [
        ("it left on the 7th of Jan 2018.", "the 7th of Jan 2018", "date", date(2018, 1, 7)),
        ("come at 3 in the afternoon", "3 in the afternoon", "time", time(15)),
        ("a table for 2 tomorrow evening", "tomorrow evening", "date", date(2024, 3, 14)),
        ("查一下周五的订单", "周五", "date", date(2024, 3, 15)),
        ("it takes an hour and a half", "an hour and a half", "duration", timedelta(minutes=90)),
        ("see you at 20 to 3 pm", "20 to 3 pm", "time", time(14, 40)),
        ("open 9-5pm", "9-5pm", "range", (time(9), time(17))),
        ("下午3点到5点都行", "下午3点到5点", "range", (time(15), time(17))),
        (
            "away from 28 Oct to the 3rd",
            "from 28 Oct to the 3rd",
            "range",
            (date(2024, 10, 28), date(2024, 11, 3)),
        ),
        ("spent last month", "last month", "range", (date(2024, 2, 1), date(2024, 2, 29))),
    ],
)
def test_a_time_is_found_in_its_sentence(text, span, kind, reading):
    (moment,) = find_times(text, NOW, prefer="future")
    assert (moment.text, moment.kind, moment.readings) == (span, kind, (reading,))


@pytest.mark.parametrize(
    "text",
    [
        *[
            "may I",
            "no",
            "5",
            "second one",
            "you may first ask",
            "send 50 to April",
            "good morning",
            "at 3 shops",
        ],
        *[
            "the 2nd floor",
            "book 1 night",
            "version 1.2.3",
            "call 555-123-4567",
            "open 24/7",
            "I sat in the sun",
        ],
        *["便宜一点", "然后天气呢", "坐3号线", "农历八月十五"],
    ],
)
def test_ordinary_words_hold_no_time(text):
    assert find_times(text, NOW) == []


@given(st.datetimes(datetime(1950, 1, 1), datetime(2099, 1, 1)), st.sampled_from(["en", "en_GB", "zh"]))
def test_a_displayed_time_reads_back(moment, locale):
    moment, now = moment.replace(second=0, microsecond=0, tzinfo=UTC), NOW.astimezone(UTC)
    for kind, value in {"datetime": moment, "date": moment.date(), "time": moment.time()}.items():
        assert read_time(display(value, locale), kind, now, locale) == value


def test_an_overnight_range_keeps_the_day_that_was_named():
    (moment,) = find_times("from 9 pm to 2 am yesterday", NOW)
    assert moment.readings == (
        (datetime(2024, 3, 11, 21, tzinfo=ZONE), datetime(2024, 3, 12, 2, tzinfo=ZONE)),
    )


PIECES = (
    "at|to|from|in|of|next|last|ago|the|-|0|3|31|99999|2nd|2024|3/4|2:30|2024-03-10|pm|utc|may|friday|tomorrow|night"
    "|noon|days|years|hours|easter|下|周|三|十|月|号|点|半|后|到|明天|晚上"
)


@given(st.lists(st.sampled_from(PIECES.split("|")) | st.characters(), max_size=10).map(" ".join))
def test_any_text_gives_ordered_spans_and_no_naive_datetime(text):
    done = 0
    for moment in find_times(text, NOW):
        assert done <= moment.start < moment.end
        assert text[moment.start : moment.end] == moment.text
        points = [
            each for found in moment.readings for each in (found if isinstance(found, tuple) else [found])
        ]
        assert all(point.tzinfo is ZONE for point in points if isinstance(point, datetime))
        done = moment.end


@pytest.mark.parametrize(
    "text", ["at 10 May Street", "at 5 Sunday Road", "at 17 Élysée", "看下周边的酒店", "查下月租", "这个月饼"]
)
def test_addresses_and_longer_words_hold_no_time(text):
    assert find_times(text, datetime.fromisoformat("2024-03-15T09:00Z")) == []


@pytest.mark.parametrize("value", ["this time tomorrow", "明天这个时候"])
def test_this_time_on_another_day_keeps_the_hour(value):
    assert read_time(value, "datetime", NOW) == NOW + timedelta(1)


def test_a_day_ends_at_its_last_second():
    assert read_time("the end of tomorrow", "datetime", NOW) == datetime(2024, 3, 14, 23, 59, 59, tzinfo=ZONE)


def test_a_day_named_twice_must_agree():
    assert refusal("tomorrow, Friday", "date").why == "impossible"


@pytest.mark.parametrize(
    "text",
    [
        "it comes 3 business days from today",
        "I'm back a week on Monday",
        "I'm back Tuesday week",
        "I was born on 3rd March 91",
        "in June, on the 20th",
        "the second last Friday of May",
        "be there 2 hours before 3pm",
        "in less than 2 weeks from today",
        "at the end of tomorrow",
        "two months from today on Tuesday",
        "我下下下周五回来",
        "我国庆节前两天回来",
        "我腊月二十三号回来",
        "我去年的这个月5号去的",
        "我明天下午三点过五回来",
        "还剩8天20时",
        "3pm Tokyo time",
        "东京时间下午3点",
        "next week, say Friday",
        "国庆节第三天",
    ],
)
def test_a_part_of_a_longer_time_is_left_unread(text):
    def points(**keys):
        now = datetime(2024, 3, 13, 10, tzinfo=ZoneInfo("UTC"))
        return [m for m in find_times(text, now, **keys) if m.kind in ("date", "time", "datetime")]

    assert points(fragments=True) and not points()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("2 tickets for tomorrow, 3 adults", ["tomorrow"]),
        ("Monday, Tuesday or Friday", ["Monday", "Tuesday", "Friday"]),
        ("from March 5 for 3 nights", ["March 5"]),
        ("2 hours on Friday", ["2 hours", "Friday"]),
        ("it is higher than 6 months ago", ["6 months ago"]),
        ("明天3个人一起去", ["明天"]),
        ("明天一起去", ["明天"]),
        ("下午3点前到", ["下午3点"]),
    ],
)
def test_a_time_beside_other_numbers_and_times_is_still_read(text, found):
    now = datetime(2024, 3, 13, 10, tzinfo=ZoneInfo("UTC"))
    assert [moment.text for moment in find_times(text, now)] == found
