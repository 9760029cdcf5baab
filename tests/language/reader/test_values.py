from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from cuecard import Assistant
from cuecard.core.commands import SetSlot, StartFlow
from cuecard.language.embeddings import embedder_for
from cuecard.language.reader import Reader
from cuecard.language.situation import Option, Situation


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("send it to mia please", "mia"),
        ("her name is Mia Chen", "Mia Chen"),
        ("to O'Brien", "O'Brien"),
        ("Will", "Will"),
        ("my brother", "my brother"),
    ],
)
def test_a_name_is_taken_without_its_carrier_words(bank, message, name):
    assert bank.read(message, bank.at("transfer_money", "recipient")).commands == [SetSlot("recipient", name)]


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("check my balance", "StartFlow(check_balance)"),
        ("how long does it take", "SearchAndReply() Reply(transfer_time)"),
        ("never mind", "CancelFlow()"),
        ("i dont want to send money", "CancelFlow()"),
        ("I don't know", "SkipQuestion()"),
        ("say that again", "RepeatLastBotMessages()"),
        ("Mia and check my balance", "SetSlot(recipient, Mia) StartFlow(check_balance)"),
        ("mia, and what's my balance", "SetSlot(recipient, mia) StartFlow(check_balance)"),
    ],
)
def test_a_question_for_a_name_does_not_swallow_everything(bank, message, commands):
    assert bank(message, bank.at("transfer_money", "recipient")) == commands


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("sorry, make that 65", "SetSlot(amount, 65)"),
        ("not 50, 65", "SetSlot(amount, 65)"),
        ("change 50 to sixty-five", "SetSlot(amount, 65)"),
        ("send 70 instead", "SetSlot(amount, 70)"),
        ("yes but 65", "SetSlot(amount, 65)"),
        ("no, to Bob", "SetSlot(recipient, Bob)"),
        ("it's Maya not Mia", "SetSlot(recipient, Maya)"),
        ("from savings", "SetSlot(account, savings)"),
        ("change the amount", "SetSlot(amount, null)"),
        ("also send 20 to Bob", "StartFlow(transfer_money) SetSlot(recipient, Bob) SetSlot(amount, 20)"),
        ("not Mia, Bob", "SetSlot(recipient, Bob)"),
        ("make that 50 not 60", ""),
        ("make it 10 more", ""),
        ("60 or 70", ""),
        ("no thanks", "SetSlot(confirm, false)"),
    ],
)
def test_a_correction_sets_only_what_changed(bank, confirming, message, commands):
    assert bank(message, confirming) == commands


@pytest.mark.parametrize("message", ["also send 20 to Bob", "no, also 20 to Bob", "another 20"])
def test_a_second_request_is_no_correction(bank, confirming, message):
    reading = bank.read(message, confirming)
    assert not reading.sure
    assert StartFlow("transfer_money") in reading.commands or SetSlot("amount", 20) not in reading.commands


def test_a_follow_up_sets_a_slot_of_the_flow_just_ended(bank):
    looked = bank.at(recent_flow="check_balance", recent={"account": "checking"})
    assert bank("and savings?", looked) == "SetSlot(account, savings)"
    sent = bank.at(recent_flow="transfer_money", recent={"recipient": "Mia", "amount": 50})
    assert bank("actually make it 70", sent) == "SetSlot(amount, 70)"
    assert bank("send 20 to Bob", sent).startswith("StartFlow(transfer_money)")


def test_values_find_their_slots_by_type_and_by_the_words_around_them(trips):
    reading = trips.read("book a flight to Oslo from Rome on Friday, two seats in coach")
    assert reading.commands == [
        StartFlow("book_flight"),
        SetSlot("origin", "Rome"),
        SetSlot("destination", "Oslo"),
        SetSlot("day", date(2025, 3, 7)),
        SetSlot("seats", 2),
        SetSlot("cabin", "economy"),
    ]


def test_a_range_fills_both_ends(trips):
    assert trips("from March 10 to March 14", trips.at("book_flight", "day")) == (
        "SetSlot(day, 2025-03-10) SetSlot(return_day, 2025-03-14)"
    )


def test_an_ambiguous_time_is_never_set(trips):
    asking = trips.at("rent_car", "pickup")
    assert trips("tomorrow at 7", asking) == ""
    assert trips.read("tomorrow at 7 pm", asking).commands == [
        SetSlot("pickup", datetime(2025, 3, 4, 19, tzinfo=UTC))
    ]


def test_a_new_hour_keeps_the_day(trips):
    asking = trips.at("rent_car", "confirm", {"pickup": datetime(2025, 3, 4, 19, tzinfo=UTC)})
    assert trips.read("make it 8 pm", asking).commands == [
        SetSlot("pickup", datetime(2025, 3, 4, 20, tzinfo=UTC))
    ]


def test_a_number_in_another_unit_is_not_taken(trips):
    assert trips("3 days", trips.at("rent_car", "nights")) == "SetSlot(nights, 3)"
    assert trips("two weeks", trips.at("rent_car", "nights")) == ""


def test_yes_and_no_answer_a_bool_question(trips):
    asking = trips.at("book_flight", "insured")
    assert [trips(m, asking) for m in ("yes please", "no need", "maybe")] == [
        "SetSlot(insured, true)",
        "SetSlot(insured, false)",
        "ChitChat()",
    ]


def test_a_list_is_given_then_edited(trips):
    assert trips.read("skis, a tent and golf clubs", trips.at("pack", "extras")).commands == [
        SetSlot("extras", ["skis", "tent", "golf clubs"])
    ]
    filled = trips.at("pack", "note", {"extras": ["skis", "tent"]})
    assert trips("remove the tent", filled) == "RemoveItem(extras, tent)"
    assert trips("add a guitar", replace(filled, asked="extras")) == "AddItem(extras, guitar)"


def test_prose_is_kept_as_written(trips):
    asking = trips.at("pack", "note")
    note = SetSlot("note", "handle with care, it's fragile")
    assert trips.read("the note is: handle with care, it's fragile", asking).commands == [note]
    assert trips("no", asking) == "SkipQuestion()"
    assert trips("forget it", asking) == "CancelFlow()"


@pytest.mark.parametrize("message", ["none", "none thanks", "not applicable"])
@pytest.mark.parametrize("slot", ["recipient", "amount"])
def test_what_would_skip_a_required_question_may_be_its_answer(bank, message, slot):
    assert not bank.read(message, bank.at("transfer_money", slot)).sure


def test_a_verbatim_slot_takes_the_whole_message(trips):
    assert trips.read("Cancel? Never!", trips.at("leave_review", "review")).commands == [
        SetSlot("review", "Cancel? Never!")
    ]


FLIGHTS = [
    Option(
        label,
        (SetSlot("flight", code),),
        {"price": Decimal(price), "departs": time(hour), "airline": airline},
    )
    for label, code, price, hour, airline in [
        ("AB12 at 14:00", "AB12", 310, 14, "Aurora"),
        ("CD34 at 06:00", "CD34", 280, 6, "Aurora"),
        ("EF56 at 21:00", "EF56", 190, 21, "Zephyr"),
    ]
]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("the second one", "CD34"),
        ("2", "CD34"),
        ("I'll take the last", "EF56"),
        ("the cheapest please", "EF56"),
        ("the earliest", "CD34"),
        ("the cheapest Aurora one", "CD34"),
        ("zephyr", "EF56"),
        ("the one at 2 pm", "AB12"),
        ("the $280 one", "CD34"),
        ("ab12", "AB12"),
        ("Aurora", None),
        ("the fourth one", None),
        ("not the first one", None),
        ("the fastest", None),
    ],
)
def test_an_option_is_chosen_by_position_words_or_details(trips, message, code):
    reading = trips.read(message, trips.at("pick_flight", "flight", offered=FLIGHTS))
    assert (reading.commands, reading.sure) == (([SetSlot("flight", code)], True) if code else ([], False))


def test_a_number_is_no_position_when_a_number_is_asked_for(trips):
    offered = [Option(f"{n} seats", (SetSlot("seats", n),)) for n in (4, 6)]
    assert trips("2", trips.at("book_flight", "seats", offered=offered)) == "SetSlot(seats, 2)"


def test_both_queues_a_run_for_each_option(trips):
    offered = [Option(code, (SetSlot("booking", code),)) for code in ("QX81", "ZK20")]
    assert trips("cancel both of them", trips.at("cancel_booking", "booking", offered=offered)) == (
        "SetSlot(booking, QX81) StartFlow(cancel_booking) SetSlot(booking, ZK20)"
    )


def test_yes_takes_the_only_offer(bank):
    offered = bank.at(offered=[Option("transfer money", (StartFlow("transfer_money"),))])
    assert bank("yes please", offered) == "StartFlow(transfer_money)"
    assert bank("yeah, 20 bucks", offered) == "StartFlow(transfer_money) SetSlot(amount, 20)"
    assert bank("no thanks", offered) == "ChitChat()"


@pytest.mark.parametrize("when", ["tomorrow", "next Friday", "on March 20", "every month"])
def test_a_payment_for_later_is_not_started_now(bank, when):
    assert "StartFlow" not in bank(f"send 50 to Mia {when}")


def test_a_time_that_puts_nothing_off_leaves_the_payment(bank):
    assert bank("send 50 to Mia today").startswith("StartFlow(transfer_money)")


def test_two_numbers_in_a_row_are_no_amount(bank):
    assert "amount" not in bank("send three twenty to Mia")


def test_a_name_may_open_with_a_linking_word(bank):
    assert bank("Al Ng", bank.at("transfer_money", "recipient")) == "SetSlot(recipient, Al Ng)"


def test_two_numbers_for_one_slot_are_neither(bank):
    assert bank("5 out of 10", bank.at("transfer_money", "amount")) == ""


def test_an_option_is_chosen_by_its_part_of_the_day(bank):
    offered = [
        Option(name, (SetSlot("recipient", name),), {"opens": time(hour)})
        for name, hour in (("Ann", 8), ("Ben", 19))
    ]
    asking = bank.at("transfer_money", "recipient", offered=offered)
    assert bank("the evening one", asking) == "SetSlot(recipient, Ben)"


@pytest.fixture(scope="module")
def kennel():
    slots = {
        "pet_name": {"description": "The pet's name."},
        "hour": {"type": "time"},
        "confirm": {"type": "bool"},
    }
    steps = [{"collect": "pet_name"}, {"collect": "hour"}, {"collect": "confirm", "confirms": True}]
    flows = {"add_pet": {"description": "Add a pet to the kennel's list.", "steps": steps}}
    assistant = Assistant(slots=slots, flows=flows, responses={f"utter_ask_{name}": "?" for name in slots})
    reader = Reader(assistant.definition, embedder_for("en"))

    def read(message, **state):
        return list(map(str, reader.read(message, Situation(datetime.now(UTC), **state)).commands))

    return read


def test_a_name_is_corrected_by_stating_it(kennel):
    state = {"flow": "add_pet", "asked": "confirm", "confirming": True, "slots": {"pet_name": "Rex"}}
    assert kennel("wait the name is Mister Rex", **state) == ["SetSlot(pet_name, Mister Rex)"]


def test_a_bare_number_is_no_position_among_hours(kennel):
    offered = [Option(f"{hour}:00", (SetSlot("hour", time(hour)),)) for hour in (9, 11, 15)]
    assert "SetSlot" not in str(kennel("2", flow="add_pet", asked="hour", offered=offered))


def test_removing_does_not_start_the_flow_that_adds(kennel):
    assert "StartFlow" not in str(kennel("I want to remove a pet"))
