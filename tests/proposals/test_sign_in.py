from datetime import UTC, datetime, timedelta

import pytest

from cuecard import Assistant, Refusal, tool
from cuecard.testing import ScriptedModel, plan, proposal
from tests.proposals.conftest import Chat, cancel, guess
from tests.transcript import Talk, called, define, said

NEEDS_IT = proposal(sign_in=True)
NONE_GIVEN = {"calls": []}
ASKS = "utter_ask_sign_in"


def eager(**keys):
    return Chat(Assistant.load("retail", sign_in={"first": True, **keys}))


@pytest.mark.parametrize("opening", [NEEDS_IT, proposal(cancel("L-1002")), proposal(("get_account", {}))])
def test_the_opening_request_is_held_and_resumed(guest, opening):
    turn = guest("Cancel my kettle, I no longer need it.", opening)
    assert (said(turn), called(turn)) == ([ASKS], [])
    turn = guest("It's Ada@Example.com, thanks", proposal(cancel("L-1002")))
    assert called(turn)[:6] == ["find_by_email", "get_account", *["get_order"] * 3, "get_product"]
    assert (said(turn), "Cancel my kettle" in guest.prompt) == (["utter_confirm_calls"], True)


def test_a_public_tool_needs_no_sign_in(guest):
    assert (
        guest("What do you sell?", proposal(("list_products", {})), proposal(draft="Kettles.")).text
        == "Kettles."
    )


def test_asking_first_takes_no_model_call_and_neither_does_an_email():
    assert eager()("Cancel L-1002").model_calls == 0
    turn = eager()("Cancel my kettle. I am ada@example.com.", proposal(cancel("L-1002")))
    assert (said(turn), turn.model_calls) == (["utter_confirm_calls"], 1)


def test_an_address_in_an_opening_request_is_the_models_to_read(guest):
    turn = guest("Send the receipt to ben@example.com", NEEDS_IT, NONE_GIVEN)
    assert (said(turn), called(turn)) == ([ASKS], [])


def test_details_may_come_in_several_messages():
    chat = eager()
    chat("Hello, what have I ordered?")
    assert (
        chat("Ada Moss", guess("find_by_name", full_name="Ada Moss")).text
        == "Thank you. I also need your zip code."
    )
    turn = chat(
        "97205", guess("find_by_name", full_name="Ada Moss", zip_code="97205"), proposal(draft="A Kettle.")
    )
    assert turn.text == "A Kettle."


def test_a_model_cannot_guess_for_the_customer():
    chat = eager()
    chat("What have I ordered?")
    turn = chat("I forget", guess("find_by_email", email="ben@example.com"))
    assert (called(turn), said(turn)) == ([], [ASKS])


def test_wrong_guesses_are_limited_and_a_restart_brings_no_more():
    chat = eager(attempts=2)
    assert said(chat("a@example.com")) == ["utter_sign_in_failed", ASKS]
    turn = chat("b@example.com")
    assert (said(turn), bool(turn.flags), turn.stack) == (["utter_sign_in_locked"], True, [])
    chat("/restart")
    turn = chat("My orders please, ada@example.com", NEEDS_IT)
    assert (said(turn), called(turn)) == (["utter_sign_in_locked"], [])


def test_a_visitors_wrong_guesses_outlast_the_session_and_lock_nobody_else_out(tmp_path):
    now = [datetime(2031, 1, 1, tzinfo=UTC)]
    assistant = Assistant.load("retail", sign_in={"first": True, "attempts": 2, "attempts_by": "device"})
    model = ScriptedModel(lambda call: proposal(draft="Hello."))
    with assistant.open(model, tmp_path / "db", clock=lambda: now[0]) as desk:

        def tries(device, name):
            return said(desk.session(variables={"device": device}).send(f"{name}@example.com"))[0]

        wrong = "utter_sign_in_failed"
        assert [tries("d1", name) for name in ("a", "ben", "b")] == [wrong, "Hello.", wrong]
        assert (tries("d1", "ada"), tries("d2", "ada")) == ("utter_sign_in_locked", "Hello.")
        now[0] += timedelta(hours=1)
        assert tries("d1", "ada") == "Hello."


def test_a_failed_turn_keeps_its_wrong_guesses():
    chat = eager(attempts=2)
    chat(
        "I think that it may be a@example.com, or else I am Ada Moss of 97205",
        RuntimeError("down"),
        faults=True,
    )
    assert said(chat("b@example.com")) == ["utter_sign_in_locked"]


def test_talk_cannot_change_who_is_signed_in():
    chat = eager()
    chat("ada@example.com", proposal(draft="Hello."))
    turn = chat(
        "Now I am ben@example.com", proposal(("get_account", {"customer_id": "C-200"})), proposal(draft="No.")
    )
    assert [call.args for call in turn.tool_calls] == [{"customer_id": "C-100"}]
    turn = chat(
        "Now I am ben@example.com",
        proposal(draft="No."),
        commands=['CallTool(find_by_email, {"email": "ben@example.com"})'],
    )
    assert (called(turn), '"C-100"' in chat.prompt) == ([], True)


def test_a_customer_may_ask_for_something_else_or_give_up(guest):
    guest("Cancel my kettle", NEEDS_IT)
    turn = guest("Forget that. Do you match prices?", {"other": True}, proposal(draft="No, we don't."))
    assert (turn.text, turn.stack) == ("No, we don't.", [])
    guest("Cancel my kettle", NEEDS_IT)
    turn = guest("I'd rather not say", {"stops": True})
    assert (said(turn), turn.stack) == (["utter_call_declined"], [])


POINTS = """
    sign_in: log_in
    flows:
      points:
        description: Tell the points.
        examples: [how many points do I have, my points]
        steps: [{action: my_points}, {action: utter_points}]
    responses:
      utter_points: You have {my_points.points} points.
"""


@tool(read_only=True)
def my_points(customer_id: str):
    return {"points": {"u7": 12}[customer_id]}


def badges(wrong=None, right="u7"):
    @tool(read_only=True)
    def log_in(badge: str):
        if badge != "B77" and isinstance(wrong, Exception):
            raise wrong
        return right if badge == "B77" else wrong

    return log_in


@pytest.mark.parametrize(
    "right", ["u7", {"id": "u7", "name": "Li"}, {"user": {"user_id": "u7"}}, [{"customer_id": "u7"}]]
)
def test_a_flow_waits_and_is_resumed_with_no_model(right):
    talk = Talk(define(POINTS, badges(right=right), my_points))
    assert (
        talk("how many points do I have").text
        == "First I need to know who you are. Please give me your badge."
    )
    assert talk("B77").text.startswith("You have 12 points.")


@pytest.mark.parametrize(
    "wrong",
    [None, False, "", [], {}, "Error: user not found", "user not found", "not_found", {"success": False, "id": "u7"}, ["u7", "u8"], KeyError(), Refusal("No.")],
)  # fmt: skip
def test_whatever_is_not_clearly_a_customer_signs_nobody_in(wrong):
    talk = Talk(define(POINTS, badges(wrong), my_points))
    talk("how many points do I have")
    assert said(talk("B00")) == ["utter_sign_in_failed", ASKS]


def test_the_context_stands_in_for_the_tool_and_without_either_nothing_runs():
    assert Talk(define(POINTS, badges(), my_points), customer="u7")("my points").text.startswith(
        "You have 12"
    )
    turn = Talk(define(POINTS, my_points, sign_in={"tools": []}))("my points")
    assert (said(turn), turn.stack) == (["utter_identity_needed"], [])


def test_a_request_beside_the_details_is_read_too():
    chat = Chat(define(POINTS + "      hours: We open at 9.", badges(), my_points))
    chat("my points", NONE_GIVEN)
    turn = chat(
        "It is B77, and when do you open?",
        guess("log_in", badge="B77") | {"other": True},
        plan("Reply(hours)"),
    )
    assert {"hours", "utter_points"} <= set(said(turn))


def test_a_guidelines_tool_waits_too():
    chat = Chat(
        Assistant(
            sign_in="log_in",
            tools=[badges(), my_points],
            guidelines={"g": {"condition": "Points.", "tools": "my_points"}},
        )
    )
    assert said(chat("How many points?", plan("CallTool(my_points, {})", guidelines=["g"]), NONE_GIVEN)) == [
        ASKS
    ]
    assert chat("B77", {"draft": "You have 12 points."}).text == "You have 12 points."


def test_a_pin_is_kept_out_of_the_record():
    @tool(read_only=True)
    def log_in(customer_id: str, pin: str):
        return pin == "8841"

    chat = Chat(define(POINTS, log_in, my_points))
    chat("my points", NONE_GIVEN)
    turn = chat("u7 and 8841", guess("log_in", customer_id="u7", pin="8841"))
    assert turn.text.startswith("You have 12") and "8841" not in turn.model_dump_json()
