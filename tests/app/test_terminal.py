import io
import threading

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from pydantic import BaseModel

from cuecard import Assistant, tool
from cuecard.app.screen import Screen
from cuecard.app.terminal import Terminal


@pytest.fixture
def keyboard():
    with create_pipe_input() as keys, create_app_session(input=keys):
        yield keys


def converse(assistant, **options):
    out = io.StringIO()
    with assistant.open(**options) as desk:
        session = desk.session()
        Terminal(session, Screen(assistant.definition, out, debug=False, interactive=True), out).run(None)
        return session.turns(), out.getvalue()


def test_a_number_picks_a_choice(keyboard):
    keyboard.send_text("block my card\n:state\n2\n\x04")
    turns, shown = converse(Assistant.load("bank"))
    assert turns[-1].slots["card"] == "credit"
    assert "2 credit" in shown and "block_card at collect_card" in shown


def test_a_number_that_could_be_the_answer_is_the_answer(keyboard):
    assistant = Assistant(
        slots={"guests": "int"},
        flows={"book": {"description": "Book.", "steps": [{"collect": "guests"}, {"action": "utter_ok"}]}},
        responses={
            "utter_ask_guests": {"text": "How many?", "buttons": [{"title": "A pair", "payload": "two"}]},
            "utter_ok": "For {guests}.",
        },
    )
    keyboard.send_text("/StartFlow(book)\n1\n/StartFlow(book)\n:1\n:quit\n")
    turns, shown = converse(assistant)
    assert [turns[2].replies[0].text, turns[4].replies[0].text] == ["For 1.", "For 2."]
    assert ":1 A pair" in shown


def test_in_an_interview_a_number_picks_a_choice_or_answers_a_count(keyboard):
    class Visit(BaseModel):
        urgent: bool
        pets: int

    keyboard.send_text("2\n2\n:quit\n")
    turns, shown = converse(Assistant(interviews={"visit": {"artifact": Visit}}))
    assert turns[-1].interview.values == {"urgent": False, "pets": 2}
    assert "  2 No" in shown


def test_a_card_goes_on_by_itself_when_its_time_is_up(keyboard):
    @tool(read_only=True)
    def poem():
        return "Roses are [red]"

    def keep():
        return None

    def forget():
        return None

    def leave_after_the_tick(turn):
        if any(card.status == "accepted" for card in turn.cards):
            keyboard.send_text("\x04")

    assistant = Assistant(
        tools=[poem, keep, forget],
        review_seconds=0.05,
        flows={
            "write": {
                "description": "Write.",
                "steps": [{"review": "poem", "title": "A poem", "apply": "keep", "undo": "forget"}],
            }
        },
    )
    keyboard.send_text(":auto\n/StartFlow(write)\n")
    giving_up = threading.Timer(10, keyboard.close)
    giving_up.start()
    turns, shown = converse(assistant, on_turn=leave_after_the_tick)
    giving_up.cancel()
    assert (turns[-1].message, turns[-1].cards[0].status) == (None, "accepted")
    assert "Roses are [red]" in shown and "● A poem" in shown
