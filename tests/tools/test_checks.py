from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.observation import Field, Observation
from cuecard.language.evidence import Evidence
from cuecard.tools.adapter import Adapter
from cuecard.tools.checks import check_drift, check_hallucination, check_omission, check_reply, count_facts

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2025, 6, 2, 9, tzinfo=ZONE)  # a Monday
DELIVERY = datetime(2025, 6, 6, 18, 30, tzinfo=ZONE)


def observe(data, **declared):
    rows = enumerate(data) if isinstance(data, list) else [(None, data)]
    fields = [
        Field(key if at is None else f"[{at}].{key}", value, **declared.get(key, {}))
        for at, row in rows
        for key, values in row.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return [Observation("find", data, fields)]


ORDER = observe(
    {
        "order_id": "ORD-1001",
        "status": "pending_review",
        "total": Decimal("1470.00"),
        "shipping_fee": 15,
        "currency": "EUR",
        "discount": 0.2,
        "delivery_at": DELIVERY,
        "wait_minutes": 90,
        "customer": "Mia Jones",
        "city": "New York",
        "phone": "555-010-4477",
        "gift_wrap": False,
    }
)
ROOMS = observe(
    [
        {"name": "Aster", "price": 80, "view": "garden"},
        {"name": "Birch", "price": 95, "view": "garden"},
        {"name": "Cedar", "price": 120, "view": "sea"},
    ],
    name={"anchor": True},
)
FILMS = observe(
    [{"title": "Up", "genre": "Comedy"}, {"title": "Heat", "genre": "Crime"}], title={"anchor": True}
)
SHOP = observe(
    {"名称": "青禾小馆(湖滨店)", "地址": "湖滨东路18号", "招牌菜": ["清蒸鲈鱼", "桂花糯米藕"], "评分": 4.5}
)


def texts(check, reply, observations=(), locale="en"):
    return [finding.text for finding in check(reply, Evidence(NOW, locale), observations)]


@pytest.mark.parametrize(
    "reply",
    [
        "Hello! Happy to help. What can I do for you today?",
        "One moment, please. Which one would you like?",
        "Wonderful work! Now try the second line. Don't give up!",
        "**Next Steps:**\n1. Open the app\n2. Choose your card",
        "You can do two things: 1) call us, 2) write to us.",
        "请稍等一下。十分抱歉，千万不要把密码告诉别人。",
        "您可以：1. 打开应用 2. 选择银行卡",
        "",
    ],
)
def test_chat_without_facts_passes(reply):
    assert check_reply(reply, Evidence(NOW)) == []


@pytest.mark.parametrize(
    ("reply", "observations"),
    [
        ("Order ord 1001 comes to €1,470, Mia, after 20% off.", ORDER),
        ("It is about €1,500 and arrives on Friday at 6:30 pm in NYC.", ORDER),
        ("That is order 1001, for the phone ending in 4477.", ORDER),
        ("It arrives June 6, in 4 days. Call (555) 010 4477.", ORDER),
        ("The wait is an hour and a half, so try in 90 minutes.", ORDER),
        ("It is awaiting review and has not been approved. Once approved, it will be shipped.", ORDER),
        ("With shipping it comes to €1,470. There is no gift wrap.", ORDER),
        ("订单ORD-1001正在审核中，预计6月6日下午6点半送达。", ORDER),
        ("I found 3 rooms. There are 2 garden rooms, and Aster is $80.", ROOMS),
        ("青禾小馆（湖滨店）的地址是湖滨东路18号，招牌菜有清蒸鲈鱼、桂花糯米藕，评分4.5分。", SHOP),
    ],
)
def test_a_faithful_reply_passes_in_any_wording(reply, observations):
    assert texts(check_reply, reply, observations) == []


@pytest.mark.parametrize(
    ("reply", "observations", "wrong"),
    [
        ("It comes to €1,740.", ORDER, "€1,740"),
        ("It comes to €1,500.", ORDER, "€1,500"),
        ("It comes to $1,470.", ORDER, "$1,470"),
        ("It arrives today.", ORDER, "today"),
        ("It arrives next week.", ORDER, "next week"),
        ("It arrives June 6 at 6:30 am.", ORDER, "June 6 at 6:30 am"),
        ("It arrives February 30.", ORDER, "February 30"),
        ("That is order ORD-100.", ORDER, "ORD-100"),
        ("It weighs 1,5 kg.", ORDER, "1,5"),
        ("Call 555-010-4478.", ORDER, "555-010-4478"),
        ("Write to help@example.com.", ORDER, "help@example.com"),
        ("It is for Mia Smith.", ORDER, "Mia Smith"),
        ("Sarah is your agent.", ORDER, "Sarah"),
        ("I found 2 rooms.", ROOMS, "2"),
        ("Aster has 3 stars.", ROOMS, "3"),
        ("招牌菜有清蒸鲈鱼、红烧排骨。", SHOP, "红烧排骨"),
        ("评分是四点八分，", observe({"评分": 4.5}), "四点八分"),
        ("李雷是您的客服。", SHOP, "李雷"),
    ],
)
def test_an_unsupported_fact_is_found_with_its_place(reply, observations, wrong):
    (finding,) = check_hallucination(reply, Evidence(NOW), observations)
    assert finding.text == reply[finding.start : finding.end] == wrong
    assert wrong in finding.reason


def test_the_customers_words_count_as_of_when_they_were_said():
    fresh, stale = Evidence(NOW), Evidence(NOW)
    fresh.add("tomorrow, for priya")
    stale.add("tomorrow, for priya", now=NOW - timedelta(days=1))
    assert check_reply("Booked for Priya tomorrow.", fresh) == []
    assert [finding.text for finding in check_reply("Booked for Priya tomorrow.", stale)] == ["tomorrow"]


def test_a_duration_keeps_its_unit():
    assert texts(check_reply, "It takes 3 days.", observe({"note": "takes 3 hours"})) == ["3 days"]


def test_checking_leaves_the_evidence_as_it_was():
    evidence = Evidence(NOW)
    check_reply("It is €1,470.", evidence, ORDER)
    assert not evidence.supports(1470)


def test_facts_are_counted_whether_supported_or_not():
    assert count_facts("Hello! We sent Mia $50 on June 1.", Evidence(NOW)) == 3


@pytest.mark.parametrize(
    ("reply", "omitted"),
    [
        ("It is under review, costs 1,470 euros and comes on Friday.", []),
        ("It is awaiting review and comes at 6:30 pm.", ["total", "delivery_at"]),
        ("Thanks for asking.", ["status", "total", "delivery_at"]),
    ],
)
def test_critical_fields_must_be_conveyed(reply, omitted):
    critical = {"critical": True}
    order = observe(
        {"status": 3, "total": 1470, "delivery_at": DELIVERY, "refund": None, "city": "Leeds"},
        status={"critical": True, "codes": {"3": "Awaiting review"}},
        total=critical,
        delivery_at=critical,
        refund=critical,
    )
    assert [finding.field for finding in check_omission(reply, Evidence(NOW), order)] == omitted


@pytest.mark.parametrize(
    ("reply", "observations", "field"),
    [
        ("Good news: it has been approved!", ORDER, "status"),
        ("I can confirm that it is approved.", ORDER, "status"),
        ("It is no longer pending.", ORDER, "status"),
        ("您的订单已通过审核。", ORDER, "status"),
        ("It comes with gift wrap.", ORDER, "gift_wrap"),
        ("The shipping fee is €1,470.", ORDER, "shipping_fee"),
        ("运费是99元。", observe({"总价": 99, "运费": 8}), "运费"),
        ("Aster is $95.", ROOMS, "[0].price"),
        ("It takes 80 working days.", ROOMS, "[0].price"),
        ("I found Up, Comedy and Heat.", FILMS, "[0].title"),
        ("Would you like Comedy?", FILMS, "[0].title"),
    ],
)
def test_a_field_told_with_another_meaning_drifts(reply, observations, field):
    assert [(f.kind, f.field) for f in check_drift(reply, Evidence(NOW), observations)] == [("drift", field)]


@pytest.mark.parametrize(
    ("reply", "drifts"),
    [
        ("You are a silver member.", False),
        ("You are not gold yet, but you could be gold by July.", False),
        ("You are a gold member.", True),
        ("You aren't a silver member.", True),
    ],
)
def test_declared_codes_are_held_to_their_display_names(reply, drifts):
    member = observe({"tier": 1}, tier={"codes": {"1": "Silver", "2": "Gold"}})
    assert bool(texts(check_drift, reply, member)) == drifts


def test_a_reason_is_in_the_assistants_language():
    order = observe({"status": "p"}, status={"label": "状态", "codes": {"p": "待审核", "a": "已通过"}})
    (finding,) = check_reply("订单已通过。", Evidence(NOW, "zh"), order)
    assert finding.reason == "状态是“待审核”，不能说成“已通过”。"


PARTS = ["1", "0", ".", ",", ":", "-", "$", "(", " ", "\n", "at", "Mia", "not", "May", *"的店、是", "地址"]


@given(st.lists(st.sampled_from(PARTS), max_size=12))
def test_any_reply_is_checked_and_findings_point_into_it(parts):
    reply = "".join(parts)
    for finding in check_reply(reply, Evidence(NOW), [*ORDER, *SHOP, *ROOMS]):
        assert reply[finding.start : finding.end] == finding.text


@pytest.mark.parametrize(
    "reply", ["No. Strictly no refunds.", "Try Nora Vale Under the pier.", "The show is Jazz."]
)
def test_capitals_and_a_records_own_noun_raise_no_alarm(reply):
    now = datetime.fromisoformat("2024-03-15T09:00Z")
    raw = {"artist": "Nora Vale", "show_name": "Under The Pier", "show_genre": "Folk", "style": "Jazz"}
    assert check_reply(reply, Evidence(now), [Adapter().adapt(raw, now=now)]) == []


def test_a_sentences_first_word_is_not_part_of_the_name_that_follows_it():
    evidence = Evidence(NOW).including("Trail Club")
    assert not check_hallucination("Members of the Trail Club get more.", evidence)
    assert check_hallucination("Members of the Summit Club get more.", evidence)


@pytest.mark.parametrize(
    ("reply", "wrong"),
    [
        ("The lamps come to $121.", []),
        ("The Mug and the lamps come to $130.", []),
        ("The Mug and the batteries come to $22.", []),
        ("The Mug and the lamps come to $143.", ["$143"]),
    ],
)
def test_a_sum_may_name_its_rows_in_the_plural(reply, wrong):
    prices = {"Desk Lamp": 30, "Mug": 9, "Floor Lamp": 74, "Battery": 13, "Wall Lamp": 17, "Rug": 200}
    basket = observe([{"name": name, "price": Decimal(price)} for name, price in prices.items()])
    assert texts(check_reply, reply, basket) == wrong
