from dataclasses import replace
from itertools import takewhile

import pytest

from cuecard.core.commands import CancelFlow, SetSlot, StartFlow
from cuecard.language.situation import Option

PLAIN = """
yes | YES!!! | yess | ok | sure, why not | sounds good | that's right, thanks | go for it | send it | 👍🏽
no problem | yeah I can't wait | all correct | yes, no corrections needed | perfect, thank you so much :)
Yes, I'd like to proceed. | please go ahead and send it | 好的 | looks good to me | yes, sounds good to me
"""

OPEN_YES = """
Yes, how long will it take? | yes, send the 50 to Mia | absolutely, from checking | yes and block my card
that meets my requirements | Yes, she's waiting for it | Yes, I already confirmed that. Please go ahead.
Yes. Also, where is parcel 4411? | yes, and send 20 to Bob | ship it | no, that's right, go ahead
let me think... ok yes | yes, I owe her for 3 dinners | yes, call me if it fails | yes, if you could
yes, I don't need a receipt | can you send it already? | yes but hurry | please
yes, if it fails I will call | yes! thanks a million, friend
Yes. Can you tell me if it's open on Sunday? | Yes. But if it rains, can I rebook?
Yes. If it rains we'll walk. | yes, but can you find out if it's open? | yes, if it bounces can I retry?
"""

OPEN_OTHER = """
ok quick question | great, thanks for nothing | yeah sure 🙄 | ok... | ok bye | I'm fine, thanks | ok so
please correct | yes, my balance please | that's ok, thanks | sent it | ok what's my balance | just great
yeah, right
"""

VETOES = {
    "it has no word of assent": """
        no | thanks | maybe | i see | yes? | is that right | don't send it | I didn't say yes | good night
        not sure | skip this | please don't | did you send it? | yeah right
    """,
    "it negates the yes": """
        yes, I mean no | great, cancel it | yes... NOT | ok 👎 | sure /s | ok wait | ok, don't send it | ok, not right
        yes, not to Mia | the name is right but the amount is wrong
    """,
    "it sets a condition": """
        yes if it's free | if it's free, go ahead | yes when I get paid | yes, provided she agrees
        ok let me check | Yes. But only if she asked. | Yes. Only if it's free, though.
        yes, if it's free, is it? | yes, but only if it's free?
    """,
    "it gives another value": """
        yes but 65 | yes, to Bob | sure, tomorrow | yes, from savings | yes, 50 euros | yes and make it 60
        ok, can you make it 40? | yes from Mia | pay Bob 9000
    """,
}


def split(text):
    return [message.strip() for line in text.strip().splitlines() for message in line.split("|")]


@pytest.mark.parametrize("message", split(PLAIN))
def test_a_plain_yes_needs_no_model(bank, confirming, message):
    assert bank.read(message, confirming).sure
    assert bank(message, confirming) == "SetSlot(confirm, true)"


@pytest.mark.parametrize("message", split(OPEN_YES) + split(OPEN_OTHER))
def test_what_is_neither_plain_nor_vetoed_is_left_to_the_model(bank, confirming, message):
    assert bank.row(message, confirming) == "open"
    assert not bank.read(message, confirming).sure
    assert "SetSlot(confirm" not in bank(message, confirming)


@pytest.mark.parametrize("message", split(OPEN_YES))
def test_with_no_model_a_longer_yes_neither_cancels_nor_corrects(bank, confirming, message):
    commands = bank.read(message, confirming).commands
    own = list(takewhile(lambda command: not isinstance(command, StartFlow), commands))
    assert CancelFlow() not in own
    assert all(confirming.slots[c.slot] == c.value for c in own if isinstance(c, SetSlot))


@pytest.mark.parametrize(("why", "message"), [(why, m) for why, text in VETOES.items() for m in split(text)])
def test_a_veto_says_why(bank, confirming, why, message):
    assert bank.reader.consent(message, confirming).veto == why
    assert "SetSlot(confirm, true)" not in bank(message, confirming)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("not mia, paul", "SetSlot(recipient, paul)"),
        ("no, my cousin Ravi", "SetSlot(recipient, cousin Ravi)"),
        ("no, to Mia's dad", "SetSlot(recipient, Mia's dad)"),
        ("round it up to 60", "SetSlot(amount, 60)"),
    ],
)
def test_a_correction_changes_the_value_that_was_shown(bank, confirming, message, expected):
    assert bank(message, confirming) == expected


def test_the_same_values_in_other_places_are_not_consent(trips):
    asking = trips.at(
        "book_flight", "confirm", {"origin": "Rome", "destination": "Oslo"}, said="Rome to Oslo?"
    )
    assert trips.row("yes, from Rome to Oslo", asking) == "open"
    assert trips.row("yes, from Oslo to Rome", asking) == "vetoed"


def test_a_yes_after_something_else_was_offered_is_to_that(bank, confirming):
    offer = [Option("check your balance", (StartFlow("check_balance"),))]
    assert bank("yes", replace(confirming, confirming=False, offered=offer)) == "StartFlow(check_balance)"


def test_cancel_is_no_answer_to_whether_to_cancel(trips):
    asking = trips.at("cancel_booking", "confirm", {"booking": "QX81"}, said="Cancel booking QX81?")
    assert trips("yes, cancel it", asking) == "SetSlot(confirm, true)"
    assert trips("cancel", asking) == ""
    assert trips.row("ok, reserve it", asking) != "plain"
    assert trips("no, don't cancel it", asking) == "SetSlot(confirm, false)"
    assert trips("never mind", asking) == "CancelFlow()"


@pytest.mark.parametrize(
    ("message", "declines"),
    [
        ("no", True),
        ("never mind", True),
        ("don't send that", True),
        ("yes", False),
        ("no problem", False),
        ("why?", False),
    ],
)
def test_declining(bank, message, declines):
    assert bank.reader.declines(message) is declines


def test_a_shown_date_in_a_short_form_is_no_other_name(trips):
    asking = trips.at("book_flight", "confirm", {"destination": "Rome"}, said="Fly to Rome on October 9?")
    assert trips.row("Yes, Rome on Oct 9.", asking) == "open"


def test_a_space_ends_a_chinese_clause(travel):
    assert travel.row("换吧 旧的寄到哪", travel.at(said="为您换成XL码，可以吗？")) == "open"


@pytest.mark.parametrize(
    ("said", "message", "row"),
    [
        ("Fly to Rome on October 9?", "yes, on the 9th", "open"),
        ("Fly to Rome on October 9?", "yes, on the 10th", "vetoed"),
        ("Fly to Rome on October 9?", "yes, on 9 November", "vetoed"),
        ("Fly to Rome?", "I was not sure, but count me in", "open"),
        ("Fly to Rome?", "the train does not run today so yes", "open"),
        ("Cancel the flight?", "no don't cancel, I only wanted to see it", "vetoed"),
    ],
)
def test_a_veto_reaches_only_as_far_as_its_words(trips, said, message, row):
    assert trips.row(message, trips.at("book_flight", "confirm", {"destination": "Rome"}, said=said)) == row


@pytest.mark.parametrize(
    ("message", "row"), [("对，不续了", "open"), ("好，别关闭", "vetoed"), ("关闭了退不退钱", "vetoed")]
)
def test_denying_what_is_being_undone_agrees(travel, message, row):
    assert travel.row(message, travel.at(said="确认关闭自动续费吗？")) == row


@pytest.mark.parametrize(
    ("message", "row"),
    [
        ("yes but use my credit card", "vetoed"),
        ("yes but take it from checking", "vetoed"),
        ("yes, but I hate the fee", "open"),
        ("a bit steep but yes, go ahead", "open"),
        ("yes but hurry", "open"),
        ("yes, that is the only transfer", "open"),
        ("I'll agree if you waive the fee", "vetoed"),
        ("yeah no that's way too much", "vetoed"),
        ("yes, no receipt needed", "open"),
        ("nope I'm at work", "vetoed"),
        ("手续费你们出我就同意", "vetoed"),
        ("好的，到了就通知我", "open"),
        ("可以转到微信吗", "vetoed"),
        ("好的能开发票吗", "open"),
        ("对了", "open"),
        ("这回对了", "open"),
        ("这回不对了", "vetoed"),
        ("改成60就对了", "vetoed"),
        ("哦对了，手续费多少", "vetoed"),
        ("对了，手续费多少", "vetoed"),
    ],
)
def test_a_proviso_a_premise_or_a_question_is_told_from_a_remark(bank, confirming, message, row):
    assert bank.row(message, confirming) == row


@pytest.mark.parametrize(
    ("message", "row"),
    [
        ("Yes, go ahead. Will it arrive today, though? I'm not sure how this works.", "open"),
        ("Yes, go ahead. I'd like the next rent payment on Friday instead of Monday.", "open"),
        ("Yes, go ahead. Actually, make it 60.", "vetoed"),
        ("Yes, go ahead. No, wait.", "vetoed"),
    ],
)
def test_a_new_subject_after_an_order_to_go_ahead_is_the_models_to_read(bank, confirming, message, row):
    assert bank.row(message, confirming) == row
