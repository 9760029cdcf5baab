from dataclasses import replace

import pytest

from cuecard.core.commands import StartFlow
from cuecard.language.situation import Option

YES = """
yes | YES!!! | yess | ok | sure, why not | sounds good | that's right, thanks | go for it | send it
no problem | Yes, how long will it take? | yes, send the 50 to Mia | yes that's the right amount
absolutely, from checking | correct. could you give me the reference number? | yes and block my card
yeah I can't wait | all correct | 👍
that meets my requirements | yes, please get this done | yes, that is very convenient
yes, no corrections needed | correct. is there an SMS receipt? | perfect, thank you so much
yes. when will the money arrive and what does it cost?
"""

NOT_YES = """
ok so that's from checking? | yes I have a question | would yes be ok | not bad
no | yes but 65 | yes, to Bob | yes to bob | yes if it's free | ok wait | sure, tomorrow | yes?
is that right | yes, from savings | yes twice | yes, double it | yes when I get paid | yes after lunch
yes every month | yeah right | yes, I mean no | ok that's too much | ok what's my balance | ok bye
thanks | i guess | maybe | yes, 50 euros | yes, can you send it to bob | yes, all of it
yes to my sister | great, cancel it | yes from the other account | send 50 to Mia
that sounds terrible | yes, not to Mia | yes, but what is the fee? | yes, with a note? | sure, later
yes, give me a better rate | yes, provided she agrees | correct except the name | yes, half now
good question | i see | ok so | the amount is fine | yes from Mia | yes, why checking?
yes, plus the fee | ok let me check | yes, can I use my credit card? | 好的，不过改成65 | 好吗
just say yes | please get it right | that was correct | could you correct it | yes, count us out
yes, I will handle it | yes, in instalments | yes, postpone it | that is unsuitable | I'm fine, thanks
yes, is there a cheaper way? | right, who approved that? | ok... | okay, I see | yes, anonymously
yes, when rent falls due | could you confirm the details? | sure, so what?
yes, tell me the fee before sending | I need to confirm something
"""


def split(text):
    return [message.strip() for line in text.strip().splitlines() for message in line.split("|")]


@pytest.mark.parametrize("message", split(YES))
def test_an_unconditional_yes_is_consent(bank, confirming, message):
    assert bank.reader.consents(message, confirming, confirming.slots)
    assert bank(message, confirming).startswith("SetSlot(confirm, true)")


@pytest.mark.parametrize("message", split(NOT_YES))
def test_anything_less_is_not(bank, confirming, message):
    assert not bank.reader.consents(message, confirming, confirming.slots)
    assert "SetSlot(confirm, true)" not in bank(message, confirming)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("not mia, paul", "SetSlot(recipient, paul)"),
        ("no, my cousin Ravi", "SetSlot(recipient, Ravi)"),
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
    assert trips.reader.consents("yes, from Rome to Oslo", asking, asking.slots)
    assert not trips.reader.consents("yes, from Oslo to Rome", asking, asking.slots)


def test_a_yes_after_something_else_was_offered_is_to_that(bank, confirming):
    offer = [Option("check your balance", (StartFlow("check_balance"),))]
    assert bank("yes", replace(confirming, confirming=False, offered=offer)) == "StartFlow(check_balance)"


def test_cancel_is_no_answer_to_whether_to_cancel(trips):
    asking = trips.at("cancel_booking", "confirm", {"booking": "QX81"}, said="Cancel booking QX81?")
    assert trips("yes, cancel it", asking) == "SetSlot(confirm, true)"
    assert trips("cancel", asking) == ""
    assert not trips.reader.consents("ok, reserve it", asking, asking.slots)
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
