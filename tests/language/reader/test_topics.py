from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuecard.definition.model import Definition
from cuecard.language.embeddings import embedder_for
from cuecard.language.reader import Reader, topics

SEND = "StartFlow(transfer_money)"


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("send 50 dollars to Mia", f"{SEND} SetSlot(recipient, Mia) SetSlot(amount, 50)"),
        ("pay bob twenty bucks", f"{SEND} SetSlot(recipient, bob) SetSlot(amount, 20)"),
        ("hi can u sned 40 to mia", f"{SEND} SetSlot(recipient, mia) SetSlot(amount, 40)"),
        (
            "move 9 from savings to Dr. Li",
            f"{SEND} SetSlot(recipient, Dr. Li) SetSlot(amount, 9) SetSlot(account, savings)",
        ),
        ("I want to pay a friend", SEND),
        ("I owe Tom 12", f"{SEND} SetSlot(recipient, Tom) SetSlot(amount, 12)"),
        ("check my balance", "StartFlow(check_balance)"),
        ("how much is in savings", "StartFlow(check_balance) SetSlot(account, savings)"),
        ("someone stole my credit card!!", "StartFlow(block_card) SetSlot(card, credit)"),
        (
            "whats my balance and then send 20 to Bob",
            f"StartFlow(check_balance) {SEND} SetSlot(recipient, Bob) SetSlot(amount, 20)",
        ),
        ("when do you open?", "SearchAndReply() Reply(opening_hours)"),
        ("can I talk to a human please", "HumanHandoff()"),
        ("no thanks, that's all", "ChitChat()"),
    ],
)
def test_a_request_becomes_commands(bank, message, commands):
    assert bank(message) == commands


def test_several_sets_of_values_are_several_runs(bank):
    assert bank("send 50 to Mia and 20 to Bob") == (
        f"{SEND} SetSlot(recipient, Mia) SetSlot(amount, 50) "
        f"{SEND} SetSlot(recipient, Bob) SetSlot(amount, 20)"
    )
    assert bank("50 to Mia and 20 to Bob") == bank("send 50 to Mia and 20 to Bob")
    assert bank("block both cards") == (
        "StartFlow(block_card) SetSlot(card, debit) StartFlow(block_card) SetSlot(card, credit)"
    )


@pytest.mark.parametrize(
    "message",
    [
        "don't block my card",
        "never send money to Bob",
        "I didn't send 50 to Mia",
        "unblock my card",
        "activate my card",
        "Mia sent me 50",
        "request 50 from Mia",
        "did my transfer go through?",
        "card",
    ],
)
def test_a_flow_that_is_only_mentioned_is_not_started(bank, message):
    assert "StartFlow" not in bank(message)
    assert not bank.read(message).sure


def test_a_blocked_flow_is_neither_started_nor_offered(bank):
    assert "block_card" not in bank("block my card", bank.at(blocked=frozenset({"block_card"})))


@pytest.mark.parametrize(
    "message", ["send 50 to Mia tomorrow", "send 50 euros to Mia", "send 50 to Mia if it is free"]
)
def test_it_is_not_sure_while_a_word_is_unexplained(bank, message):
    assert bank.read("send 50 to Mia").sure
    assert not bank.read(message).sure


def test_an_unclear_request_gets_the_nearest_choices(bank):
    assert bank("I need a new card") == "Clarify(block_card)"


def test_a_question_that_nothing_answers_is_an_unsure_search(bank):
    reading = bank.read("where can I park my bicycle?")
    assert (list(map(str, reading.commands)), reading.sure) == (["SearchAndReply()"], False)


def test_descriptions_are_enough_without_examples(trips):
    assert trips("I'd like to book a flight") == "StartFlow(book_flight)"
    assert trips("I'd like to reserve a flight") == "Clarify(book_flight)"
    assert trips("I need a car") == "Clarify(rent_car)"
    assert trips("please cancel my booking QX81") == "StartFlow(cancel_booking) SetSlot(booking, QX81)"


def test_answers_and_shortlists(bank):
    assert bank.reader.answer("I've forgotten my PIN") == "change_pin"
    assert bank.reader.answer("who won the match?") is None
    assert set(bank.reader.nearest_flows("my card is lost. also pay Omar 5", 2)) == {
        "block_card",
        "transfer_money",
    }


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Good morning!", "greeting"),
        ("thanks so much, Ada", "thanks"),
        ("no, that's all", "goodbye"),
        ("yep", "yes"),
        ("nope", "no"),
        ("sounds good", "ok"),
        ("hold on", "ok"),
        ("thanks, now block my card", None),
    ],
)
def test_small_talk_has_a_kind(bank, message, kind):
    assert bank.reader.small_talk(message) == kind


def test_an_assistant_too_large_for_one_head_reads_alike(bank, monkeypatch):
    monkeypatch.setattr(topics, "MAX_FITTED", 10)
    reader = Reader(bank.definition, embedder_for("en"))
    for message in ("I lost my debit card", "what time do you close", "send 5 to Ann"):
        assert reader.read(message, bank.at()).commands == bank.read(message).commands


def test_an_empty_assistant_still_reads(bank):
    reader = Reader(Definition(), embedder_for("en"))
    assert reader.read("book a table", bank.at()).commands == []
    assert reader.nearest_flows("book a table", 3) == []


def test_threads_share_a_reader_that_is_not_yet_fitted(bank):
    reader, messages = Reader(bank.definition, embedder_for("en")), ["block my card", "pay Jo 5"] * 4
    with ThreadPoolExecutor(4) as pool:
        readings = list(pool.map(lambda message: reader.read(message, bank.at()), messages))
    assert readings == [bank.read(message) for message in messages]


WORDS = """yes no not send to Mia 50 and but or , . ? 's both second add called cancel from Friday the
好的 给 转 一 吗"""


@settings(max_examples=150)
@given(st.text(max_size=30) | st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
def test_any_text_is_read_without_setting_what_is_not_open(bank, trips, confirming, message):
    assert "SetSlot(confirm" not in bank(message, bank.at("transfer_money", "amount"))
    assert "tier" not in trips(message, trips.at("book_flight", "cabin"))
    assert trips.read(message, trips.at("pack", "note", {"extras": ["tent"]})).why
    if "SetSlot(confirm, true)" in bank(message, confirming):
        assert bank.reader.consent(message, confirming).plain
