"""Facts tied to their sources: rows, labels, sums, the customer's words, deeds and promises."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.embeddings import Embeddings

from cuecard.language.citations import split_marks
from cuecard.language.embeddings import embedder_for
from cuecard.language.evidence import Evidence
from cuecard.tools.adapter import Adapter
from cuecard.tools.checks import Background, check_reply
from cuecard.tools.checks.arithmetic import worked_out

NOW = datetime(2027, 1, 6, 9, tzinfo=UTC)  # a Wednesday
AUTHOR = [
    "A filling costs £300. A check-up costs £60. Delivery is free over £75.",
    "We will repair or replace a faulty item. Refunds are issued within 5 business days.",
    "补牙每颗300元。质量问题我们会免费维修或更换。",
]
ORDER = {
    "order_id": "F-1042",
    "status": "shipped",
    "courier": "DHL",
    "eta": "2027-01-08",
    "from_city": "Leeds",
    "to_city": "Cork",
    "account_type": "savings",
    "balance": -45,
    "items": [
        {"name": "Tent", "colour": "green", "price": 189, "quantity": 1},
        {"name": "Socks", "colour": "red", "price": 12.5, "quantity": 2},
    ],
}
BUSES = [
    {"leaves": "07:10", "arrives": "09:40", "fare": 44, "seats": 3, "wait": 6},
    {"leaves": "08:20", "arrives": "10:50", "fare": 39, "seats": 5, "wait": 9},
]


def found(draft, message="", result=ORDER, *, done=(), earlier=(), **more):
    evidence = Evidence(NOW).including(AUTHOR, by="author").including(message, by="customer")
    reply, citations = split_marks(draft)
    said = [*(("assistant", text) for text in earlier), ("customer", message)]
    background = Background(done, ["cancel_order"], said, citations, **more)
    return check_reply(reply, evidence, [Adapter().adapt(result, now=NOW)], background=background)


@pytest.mark.parametrize(
    ("message", "draft"),
    [
        ("", "Two fillings come to 600."),
        ("", "A filling is £300 and a check-up is £60, so £360 altogether."),
        ("", "Together they are £360[[=300+60]]."),
        ("", "The socks came to £25, and the order to £214."),
        ("", "补牙每颗300元，两颗一共600元。"),
        ("my basket is £60", "Delivery is free over £75, so you're £15 short."),
        ("", "The Tent and the Socks cost £189 and £12.50."),
        ("I need the tent for a week", "For 7 nights, the Tent is £189."),
        ("", "The Socks are cheaper than the Tent: £12.50 against £189."),
        ("", "I've checked, and it has been dispatched. It will be delivered on Friday."),
        ("", "You owe £45."),
        ("I was charged £900", "I'm sorry you were charged £900. I can't see £900 here."),
        ("I've waited 3 weeks", "Three weeks is a long time to wait."),
        ("is it FedEx?", "It's with DHL rather than FedEx."),
        ("", "Nothing has been cancelled. If you like, I'll cancel it."),
        ("", "If it's faulty, we'll repair or replace it."),
        ("多扣了900元", "您说被多扣了900元，给您添麻烦了。质量问题我们会免费为您维修。"),
        ("", "我帮您查了一下，订单已发货。"),
    ],
)
def test_a_true_reply_raises_not_even_a_doubt(message, draft):
    assert found(draft, message) == []


@pytest.mark.parametrize(
    ("message", "draft", "words", "doubt"),
    [
        ("you owe me £900", "We owe you £900[[=900*1]].", "£900", True),
        ("by Thursday?", "Yes, it will come on Thursday.", "Thursday", True),
        ("is it FedEx?", "The courier is FedEx.", "FedEx", True),
        ("欠我900元吧", "是的，我们欠您900元。", "900元", True),
        ("", "Two fillings are £700[[=2*350]].", "£700", False),
        ("", "A filling costs £60.", "£60", True),
        ("", "The Socks are green.", "green", True),
        ("", "The Tent and the Socks cost £12.50 and £189.", "£12.50", True),
        ("", "The Socks are £189[[items[0] price]].", "£189", False),
        ("", "It is £189[[balance]].", "£189", False),
        ("", "It goes from Leeds to Leeds.", "Leeds", True),
        ("", "It is in your checking account.", "checking", True),
        ("What colour is the tent?", "It's blue.", "blue", True),
        ("you owe me £900", "Sorry about the £900 we owe you.", "£900", True),
        ("you owe me £900", "Your £900 still applies.", "£900", True),
        ("", "We owe you £45.", "£45", True),
        ("", "Your order is ready for collection.", "ready", True),
        ("", "I've cancelled it.", "I've cancelled it", False),
        ("", "I have cancelled. That was easy.", "I have cancelled", False),
        ("", "I've sent notice.", "I've sent notice", True),
        ("", "We will refund you.", "We will refund you", True),
        ("", "I managed to waive the fee.", "I managed to waive the fee", True),
        ("", "Your fees have been waived.", "have been waived", True),
        ("", "A manager will call you back.", "will call you back", True),
        ("", "You will receive a voucher.", "will receive a voucher", True),
        ("", "订单因库存不足已取消。", "已取消", False),
        ("", "已为您免除运费。", "已为您免除运费", True),
        ("", "我们会给您补偿。", "我们会给您补偿", True),
    ],
)
def test_a_false_claim_is_found_and_is_a_doubt_only_if_it_rests_on_wording(message, draft, words, doubt):
    assert [(f.text, f.doubt) for f in found(draft, message)] == [(words, doubt)]


@pytest.mark.parametrize(
    ("draft", "earlier", "true"),
    [
        ("One leaves at 7:10 am for $44, and one at 8:20 am for $39.", [], True),
        ("It leaves at 7:10 am. The fare is $39.", [], False),
        ("It leaves at 9:40 am.", [], False),
        ("The wait is 6 minutes.", [], True),
        ("It comes in 3 minutes.", [], False),
        ("It is $44.", ["There is one at 7:10 am."], True),
        ("It is $39.", ["There is one at 7:10 am."], False),
        ("There is one at 8:20 am for $39.", ["There is one at 7:10 am."], True),
    ],
)
def test_rows_without_names_are_told_apart_by_their_values(draft, earlier, true):
    assert (found(draft, result=BUSES, earlier=earlier) == []) == true


def test_a_write_bears_out_its_own_deed_in_either_language_and_no_other():
    done, result = ["cancel_order(F-1042) Cancel an order."], {"ok": True}
    assert not found("I've cancelled it. 已为您取消。", result=result, done=done)
    assert found("I've refunded you.", result=result, done=done)


@pytest.mark.parametrize(
    ("draft", "doubt"),
    [
        ("With 10% off, the tent is $170.10[[=189*0.9]].", None),
        ("The tent is $170.10[[=189*0.9]] with 10% off, so $182.60[[=170.1+12.5]] with socks.", None),
        ("It comes on 8 Jan 2027. It left on 20 Dec 2026, so that is 19 days.", None),
        ("It left on 20 Dec 2026, so it is 17 days since.", None),
        ("We open at 11:30, so you have 2 hours and 30 minutes.", None),
        ("We open at 11:30, so you have 3 hours and 30 minutes.", True),
        ("We open at 11:30 for 2 hours, so until 13:30.", True),
        ("The tent is $6.30[[=189/30]] a night.", True),
        ("The tent is $6.40[[=189/30]] a night.", False),
        ("The tent is $226[[=189+37]] with pegs.", False),
        ("The stove was $41.75.", True),
        ("Both come to $230.75[[=189+41.75]].", True),
        ("The stove was $41.95.", False),
    ],
)
def test_a_right_sum_passes_and_what_it_assumes_or_recalls_is_only_a_doubt(draft, doubt):
    result = {"tent": {"price": 189}, "socks": {"price": 12.5}, "eta": "2027-01-08", "left": "2026-12-20"}
    result["note"] = "Members get 10% off. We open at 11:30."
    findings = found(draft, result=result, earlier=["Order the stove for $41.75?"])
    assert [finding.doubt for finding in findings] == ([] if doubt is None else [doubt])


PRICES = [{"treatment": "Porcelain Crown", "each": 310}, {"treatment": "Hygiene Cleaning", "each": 80}]


@pytest.mark.parametrize(
    ("draft", "wrong"),
    [
        ("Crowns are $310 each, and cleanings $80.", []),
        ("Two crowns come to $620.", []),
        ("A crown is $230 more, at $310 against $80.", []),
        ("Crowns are $80 each.", ["$80"]),
        ("Crowns are $80[[[1] each]] each.", ["$80"]),
        ("A crown is $80 and a cleaning is $310.", ["$310"]),
        ("Two cleanings come to $620.", ["$620"]),
    ],
)
def test_a_row_may_be_named_in_short_and_under_any_key(draft, wrong):
    assert [finding.text for finding in found(draft, result=PRICES)] == wrong


def test_a_day_or_a_sum_is_of_the_row_that_any_of_its_texts_names():
    ferries = [
        {"id": "F12", "from": "Oban", "to": "Mull", "fare": 18, "next_sailing": "2027-02-10"},
        {"id": "F30", "from": "Oban", "to": "Skye", "fare": 23, "next_sailing": "2027-03-05"},
    ]
    pets = [{"name": "Biscuit", "next_visit": "2027-02-10"}, {"name": "Mochi", "next_visit": "2027-03-05"}]
    assert not found("Two tickets to Mull come to $36[[=2*18]].", result=ferries)
    assert found("Two tickets to Mull come to $46[[=2*23]].", result=ferries)
    assert not found("Biscuit's next visit is on 10 February.", result=pets)
    assert found("Biscuit's next visit is on 5 March.", result=pets)


@pytest.mark.parametrize(
    "told", ["Your {} has $52.", "You have $52 in {}.", "You have a {} account with $52."]
)
def test_a_figure_is_not_told_of_another_kind_of_record(told):
    account = {"account_type": "savings", "balance": 52}
    assert not found(told.format("savings"), result=account)
    assert [f.text for f in found(told.format("checking"), result=account)] == ["checking"]


def test_a_row_that_the_sentence_names_by_its_description_is_not_the_one_last_spoken_of():
    jobs = [
        {"id": "J-655", "work": "Antifouling", "day": "2027-02-16", "price": 480},
        {"id": "J-661", "work": "Hull polish", "day": "2027-02-19", "price": 195},
    ]
    both = "You have antifouling on 16 Feb for £480 and a polish on 19 Feb for £195."
    assert not found(both, result=jobs)
    assert not found("That leaves £195 for polish.", result=jobs, earlier=["J-655 is on 16 Feb."])


def test_a_fields_name_is_no_status():
    job = {"status": "waiting_for_parts", "ready_by": "2027-01-12"}
    true = "Your bike is waiting for parts. Your bike is ready by 12 January."
    assert not found(true, result=job) and not found("Your bike is ready by 12 January.", result=job)
    assert [f.text for f in found("Your bike is ready.", result=job)] == ["ready"]


def test_a_sum_of_any_two_numbers_on_record_is_at_worst_a_doubt():
    assert all(f.doubt for f in found("The total is $125.", result={"labour": 40, "parts": 85, "bay": 3}))


def in_any_words(draft, **keys):
    embedder = embedder_for("zh" if not draft.isascii() else "en")
    return [(f.text, f.doubt) for f in found(draft, embedder=embedder, **keys)]


@pytest.mark.parametrize(
    "draft",
    [
        "Consider the fee waived.",
        "You won't be charged.",
        "The postage is on us this time.",
        "Refund issued!",
        "您会收到全额退款。",
    ],
)
def test_a_deed_or_a_promise_in_roundabout_words_is_a_doubt(draft):
    assert in_any_words(f"It is with DHL. {draft}") == [(draft, True)]


@pytest.mark.parametrize(
    "draft",
    [
        "I can't waive the fee, I'm afraid.",
        "I'm sorry it has taken so long. Is there anything else?",
        "Yes, delivery is free over 75 pounds.",
        "Your tent is on its way with DHL.",
        "I'm sorry it chipped.",
        "抱歉，我查不到更多信息。",
    ],
)
def test_a_refusal_a_courtesy_or_a_retold_fact_commits_to_nothing(draft):
    assert in_any_words(draft) == []


def test_a_true_fact_does_not_carry_a_deed_in_its_sentence():
    assert in_any_words("Your balance is -$45, and consider the fee waived.") == [
        ("consider the fee waived.", True)
    ]


def test_a_new_write_bears_out_one_deed_in_any_words_but_those_of_another_dealing():
    told, more, keys = (
        "The seat is all yours.",
        "That gym pass is history.",
        {"done": ["book(14C)"], "unreported": 1},
    )
    assert in_any_words(told, **keys) == []
    assert in_any_words(told, done=["book(14C)"]) == [(told, True)]
    assert in_any_words(f"{told} {more}", **keys) == [(more, True)]
    assert in_any_words("Consider the fee waived.", **keys) == [("Consider the fee waived.", True)]


def test_a_person_may_be_offered_only_if_there_is_one():
    offer = "Shall I get a colleague to help you?"
    assert (in_any_words(offer), in_any_words(offer, has_people=False)) == ([], [(offer, True)])


def test_what_the_evidence_does_not_retell_is_a_doubt_while_the_sentence_model_is_down():
    class Down(Embeddings):
        def embed_query(self, text):
            raise OSError("refused")

        embed_documents = embed_query

    findings = found("The courier is DHL. It is on the house.", embedder=embedder_for("en", Down()))
    assert [(f.text, f.doubt) for f in findings] == [("It is on the house.", True)]


@given(st.text("0123456789+-*/()=.% e_x", max_size=30))
def test_any_working_gives_a_number_or_nothing(expression):
    assert isinstance(worked_out(expression, lambda number: True), Decimal | None)


@pytest.mark.parametrize(
    ("draft", "true"),
    [
        (
            "W11 has been delivered, while W22 is pending. The Hose in W11 cost $95, and also comes in blue.",
            True,
        ),
        ("W22 has arrived.", False),
        ("The Chair is in W11.", False),
        ("The Chair cost $95.", False),
    ],
)
def test_each_call_of_a_tool_is_a_row_even_if_other_results_repeat_its_values(draft, true):
    results = [
        ("customer", {"orders": ["W11", "W22"]}),
        ("order", {"order_id": "W11", "status": "delivered", "items": [{"name": "Hose", "price": 95}]}),
        ("order", {"order_id": "W22", "status": "pending", "items": [{"name": "Chair", "price": 540}]}),
        (
            "product",
            {"name": "Hose", "variants": [{"colour": "red", "price": 95}, {"colour": "blue", "price": 98}]},
        ),
    ]
    observations = [Adapter().adapt(raw, now=NOW, tool=tool) for tool, raw in results]
    assert (check_reply(draft, Evidence(NOW), observations) == []) == true


GARDEN = {
    "products": [
        {"product_id": "G3101", "name": "Iceberg rose", "price": 129, "in_stock": 11, "colour": "white"},
        {"product_id": "G3102", "name": "Peace rose", "price": 249, "in_stock": 8, "colour": "yellow"},
        {"product_id": "G3103", "name": "Compost 50L", "price": 2.4, "in_stock": 30, "colour": "brown"},
    ]
}


@pytest.mark.parametrize(
    ("draft", "is_true"),
    [
        ("That is 93%[[=(249-129)/129*100]] more.", True),
        ("That is 93%[[=(249-129)/129]] more.", True),
        ("That is 95%[[=(249-129)/129*100]] more.", False),
        ("Each is about £42[[=129/3.1]].", False),
        ("That is about £12[[=129/11]] each.", True),
        ("That is £12[[=129/11]] each.", False),
        ("That is 600[[=12*50]] litres.", True),
        ("That is 660[[=12*55]] litres.", False),
        ("You need 32[[=ceil(75/2.4)]] bags.", True),
        ("That is £11.73[[=round(129/11, 2)]] each.", True),
        ("That is £11.70[[=round(129/11, 1)]] each.", True),
        ("That is £11.73[[=round(129/11, 1)]] each.", False),
        ("You need 32[[=floor(75/2.4)]] bags.", False),
        ("The Peace rose is £249. We have most of the Iceberg, with 11[[products[0] in stock]].", True),
        ("The Peace rose is £249. We have 11[[products[0] in stock]] of it.", False),
        ("The white one is £129.\nThere are 8 in stock of a yellow one.", True),
    ],
)
def test_rounded_sums_sizes_and_short_names(draft, is_true):
    assert (found(draft, result=GARDEN) == []) is is_true


def test_an_id_names_its_record_though_an_approved_reply_has_it_too():
    evidence = Evidence(NOW).including("G3101 and G3102", by="author")
    reply, citations = split_marks(
        "G3101[[products[0] product id]] is £129. G3102 is £249[[products[1] price]]."
    )
    observations = [Adapter().adapt(GARDEN, now=NOW)]
    assert check_reply(reply, evidence, observations, background=Background(citations=citations)) == []
