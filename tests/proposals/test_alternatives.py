from decimal import Decimal

import pytest

from cuecard import Assistant, tool
from cuecard.testing import proposal
from tests.proposals.conftest import Chat, cancel, exchange, writes
from tests.transcript import said

ROOMS = {"R1": ("Garden room", 80), "R2": ("Sea room", 95), "R3": ("Attic", 60)}


def either(*values):
    return {"$or": list(values)}


def book(room="R1", meal="breakfast", nights=2):
    return "book", {"stay": {"room_id": room, "nights": nights}, "meal": meal}


def made(turn):
    return [("book", call.args) for call in turn.tool_calls if call.write]


def hotel(settings=None, **keys):
    @tool(read_only=True)
    def rooms():
        return [{"room_id": key, "name": name, "price": price} for key, (name, price) in ROOMS.items()]

    def total(stay):
        return {"price": ROOMS[stay["room_id"]][1] * stay["nights"]}

    @tool(requires=lambda stay: stay["room_id"] != "R3", preview=total, **(settings or {}))
    def book(stay: dict, meal: str): ...

    tools = [rooms, book]
    return Chat(
        Assistant(policy="Book.", currency="USD", tools=tools, sign_in={"reads": "rooms"}, **keys),
        customer="c1",
    )


@pytest.fixture
def offered():
    chat = hotel()
    chat.turn = chat(
        "A room for 2 nights",
        proposal(book(either("R1", "R2", "R3", "R9", "R1"), either("breakfast", "dinner"))),
    )
    return chat


def test_only_the_alternatives_that_pass_every_check_are_offered(offered):
    assert offered.turn.text.splitlines()[2:] == [
        "   - stay: room: Garden room, $80.00; nights: 2",
        "   - meal: breakfast",
        "   - price: $160.00",
        'Other choices (answer "yes, with ..." to take one):',
        "   - stay: room: Sea room, $95.00; nights: 2; price: $190.00",
        "   - meal: dinner",
        "Shall I go ahead?",
    ]
    assert [check.check for check in offered.turn.checks if not check.passed] == ["preconditions", "ids"]
    assert made(offered("yes")) == [book()]


@pytest.mark.parametrize("call", [book("R2"), book("R2", "dinner"), book()])
def test_a_yes_that_picks_runs_that_call_at_once(offered, call):
    turn = offered("Yes, with those that I like best.", proposal(call, accepts=[1]))
    assert (made(turn), ROOMS[call[1]["stay"]["room_id"]][0] in turn.text) == ([call], True)
    assert '"room_id": {"$or": ["R1", "R2"]}' in offered.prompt


@pytest.mark.parametrize("calls", [[book("R3")], [book("R2", nights=3)], [book("R2"), book(meal="dinner")]])
def test_a_yes_covers_nothing_that_was_not_offered(offered, calls):
    turn = offered("Yes, the other.", proposal(*calls, accepts=[1]), proposal(draft="Which one?"))
    assert (made(turn), made(offered("yes"))) == ([], [book()])


def test_the_model_must_say_which_value_a_longer_yes_takes(offered):
    turn = offered("Yes, with dinner.", proposal(accepts=[1]), proposal(book(meal="dinner"), accepts=[1]))
    assert made(turn) == [book(meal="dinner")]


def test_a_vetoed_pick_is_asked_about_alone(offered):
    turn = offered("The sea room, but only if it is quiet.", proposal(book("R2"), accepts=[1]))
    assert (made(turn), "Garden" in turn.text, made(offered("yes"))) == ([], False, [book("R2")])


def test_a_veto_compares_the_reply_with_the_values_that_would_be_used():
    chat, reply = hotel(), "Yes, make it 3."
    chat("A room, please", proposal(book(nights=either(2, 3))))
    turn = chat(reply, proposal(book(), accepts=[1]))
    assert (made(turn), "nights: 3" in turn.text) == ([], True)
    assert made(chat(reply, proposal(book(nights=3), accepts=[1]))) == [book(nights=3)]


def test_two_picks_whose_sum_was_not_shown_are_asked_again():
    chat = hotel()
    chat("A room, please", proposal(book(either("R1", "R2"), nights=either(2, 3))))
    turn = chat("Yes, the sea room for 3 nights.", proposal(book("R2", nights=3), accepts=[1]))
    assert (made(turn), "$285.00" in turn.text, "Other choices" in turn.text) == ([], True, False)
    assert made(chat("yes")) == [book("R2", nights=3)]


@pytest.mark.parametrize(
    "keys", [{"settings": {"confirm": False}}, {"responses": {"utter_confirm_book": "With {meal}?"}}]
)
def test_a_guess_that_no_confirmation_would_show_goes_back_to_the_model(keys):
    chat = hotel(**keys)
    turn = chat("2 nights, breakfast", proposal(book(either("R1", "R2"))), proposal(draft="Which room?"))
    assert (made(turn), said(turn)) == ([], ["Which room?"])


def test_a_pick_is_read_again_and_alternatives_outlast_a_further_call(ada):
    ada.shop.CUSTOMERS["C-100"]["payment_methods"][1]["balance"] = Decimal(50)
    ada.asks(exchange(either("PM-1", "PM-2", "PM-3")))
    turn = ada("The kettle too.", proposal(cancel("L-1002")))
    assert ("PM-2" in turn.text, "PM-3" in turn.text) == (True, False)
    ada.shop.CUSTOMERS["C-100"]["payment_methods"][1]["balance"] = Decimal(40)
    turn = ada("Yes, on the gift card.", proposal(exchange("PM-2"), accepts=[1, 2]))
    assert (writes(turn), said(turn)[0]) == ([], "utter_values_changed")
    assert [call.args.get("payment_method_id") for call in ada("yes").tool_calls if call.write] == [
        "PM-2",
        None,
    ]


@pytest.mark.parametrize(
    ("reply", "call", "runs"),
    [
        ("Yes, but take the sea room instead.", book("R2"), True),
        ("Yes, but take the sea room instead.", book(), False),
        ("Yes, but wait for my wife.", book("R2"), False),
        ("Yes, but only if the sea room is quiet.", book("R2"), False),
    ],
)
def test_a_but_that_names_the_picked_choice_is_no_condition(offered, reply, call, runs):
    assert made(offered(reply, proposal(call, accepts=[1]))) == [call] * runs
