import asyncio
import threading
from pathlib import Path

import pytest

from cuecard import Assistant
from cuecard.testing.conversations import run_tests
from tests.transcript import Talk, called, said

IN_PROCESS = {"endpoints.yml": "action_endpoint: {actions_module: actions}"}
YES = "/SetSlots(go_ahead=true)"


def at_confirmation(folder):
    talk = Talk(Assistant.load(folder))
    talk('/reserve{"book": "Emma"}')
    assert said(talk("/SetSlots(branch=Harbour)")) == ["utter_ask_go_ahead"]
    return talk


def test_the_projects_own_tests_pass_through_a_server(server, library):
    assert run_tests(library()).summary == "1 passed, 0 failed, 0 skipped"


def test_they_pass_in_process_from_any_directory(library):
    pytest.importorskip("rasa_sdk")
    before = Path.cwd()
    assert run_tests(library(IN_PROCESS)).summary == "1 passed, 0 failed, 0 skipped"
    assert Path.cwd() == before


def test_two_projects_in_one_process_keep_their_own_actions(library):
    pytest.importorskip("rasa_sdk")
    other = library(IN_PROCESS, "other")
    stock = other / "actions" / "stock.py"
    stock.write_text(stock.read_text().replace("Noor", "Idris"))
    assistants = [Assistant.load(library(IN_PROCESS)), Assistant.load(other)]
    assert [Talk(assistant)(None).slots["reader"] for assistant in assistants] == ["Noor", "Idris"]


def test_a_module_that_cannot_be_imported_is_a_warning(library):
    pytest.importorskip("rasa_sdk")
    assistant = Assistant.load(library(IN_PROCESS | {"actions/broken.py": "raise SystemExit(1)"}))
    assert "sys.exit(1)" in str(assistant.warnings)


def test_a_session_starts_once_and_the_action_sees_the_tracker(server, library):
    turn = Talk(Assistant.load(library()), customer="c7", metadata={"page": "home"})("/session_start")
    assert (said(turn), server.ran) == (["utter_welcome_reader"], ["action_session_start"])
    tracker, domain = server.requests[0]["tracker"], server.requests[0]["domain"]
    assert (tracker["sender_id"], tracker["user_id"], tracker["slots"]["title"]) == ("1", "c7", None)
    assert (
        tracker["slots"]["session_started_metadata"]
        == tracker["latest_message"]["metadata"]
        == {"page": "home"}
    )
    assert tracker["latest_message"]["intent"]["name"] == "session_start"
    assert domain["responses"]["utter_not_reserved"][0]["text"] == "Nothing is reserved."


def test_an_async_caller_is_served_too(server, library):
    asyncio.run(Assistant.load(library()).compile().ainvoke({"messages": [("user", "/reserve")]}))
    assert server.ran == ["action_session_start", "validate_title"]


def test_a_validator_sees_the_empty_slot_then_rejects_and_tidies(server, library):
    talk = Talk(Assistant.load(library()))
    turn = talk("/reserve")
    assert (called(turn)[-1], said(turn)[-1]) == ("validate_title", "utter_ask_title")
    assert [r.text for r in talk("/SetSlots(title=Ulysses)").replies] == [
        "We don't stock Ulysses.",
        "Which book would you like?",
    ]
    turn = talk("/SetSlots(title=emma)")
    assert (turn.slots["title"], said(turn), turn.replies[0].buttons[1].title) == (
        "Emma",
        ["Which branch?"],
        "Hilltop",
    )


def test_a_validator_words_the_rejection_of_an_answer_that_the_model_calls_invalid(server, library):
    talk = Talk(Assistant.load(library()))
    talk("/reserve")
    turn = talk("Ulysses, please", "InvalidAnswer(title, Ulysses)")
    assert turn.text == "We don't stock Ulysses.\nWhich book would you like?"


def test_a_validator_may_fill_the_slot_on_arrival(server, library):
    server.actions["validate_title"] = lambda slots: {
        "events": [{"event": "slot", "name": "title", "value": "Emma"}]
    }
    assert said(Talk(Assistant.load(library()))("/reserve"))[-1] == "Which branch?"


def test_the_confirmed_action_is_a_write_that_needs_a_real_yes(server, library):
    talk = at_confirmation(library())
    talk("only if it is the hardback", "SetSlot(go_ahead, true)")
    assert "action_reserve" not in server.ran
    (call,) = talk(YES).tool_calls
    assert (call.write, call.args) == (True, {"title": "Emma", "branch": "Harbour"})
    assert server.requests[-1]["headers"]["Idempotency-Key"]
    assert said(talk("make it Dracula", "SetSlot(title, Dracula)")) == ["utter_already_done"]
    assert server.ran.count("action_reserve") == 1


def test_a_no_takes_the_authors_branch(server, library):
    assert said(at_confirmation(library())("/SetSlots(go_ahead=false)"))[0] == "utter_not_reserved"


def test_a_correction_runs_a_read_again(server, library):
    turn = at_confirmation(library())("Dracula, sorry", "SetSlot(title, Dracula)")
    assert turn.replies[-1].text == "Reserve Dracula from shelf 9 at Harbour?"


@pytest.mark.parametrize(
    ("files", "runs"), [({}, 1), ({"assistant.yml": "tools: {action_find_shelf: {read_only: true}}"}, 3)]
)
def test_only_a_declared_read_runs_again_to_renew_its_slots(server, library, files, runs):
    assert said(at_confirmation(library(files))(YES))[0] == "utter_reserved"
    assert server.ran.count("action_find_shelf") == runs


def test_a_declared_write_is_not_repeated_by_a_correction(server, library):
    talk = at_confirmation(
        library({"assistant.yml": "tools: {action_find_shelf: {read_only: false, confirm: false}}"})
    )
    assert "utter_already_done" in said(talk("Dracula, sorry", "SetSlot(title, Dracula)"))
    assert server.ran.count("action_find_shelf") == 1


def test_a_flow_may_come_round_to_its_questions_after_a_write(server, library):
    flow = """
        flows:
          reserve_many:
            description: Reserve one book after another.
            steps:
              - {id: again, collect: title, ask_before_filling: true}
              - {collect: sure, ask_before_filling: true, next: [{if: slots.sure, then: do}, {else: END}]}
              - {id: do, action: action_reserve, next: again}
        slots: {sure: {type: bool}}
        responses: {utter_ask_sure: [{text: "{title}?"}]}
    """
    talk = Talk(Assistant.load(library({"data/many.yml": flow})))
    talk("/StartFlow(reserve_many)")
    for title in ("Emma", "Dracula"):
        talk(f"/SetSlots(title={title})")
        assert talk("/SetSlots(sure=true)").tool_calls[0].args["title"] == title


def test_the_domain_is_sent_again_only_when_the_server_asks(server, library):
    talk = at_confirmation(library())
    assert ["domain" in request for request in server.requests[:2]] == [True, False]
    server.digest = None
    assert said(talk(YES))[0] == "utter_reserved"
    assert server.ran.count("action_reserve") == 1


@pytest.mark.parametrize(
    ("reply", "outcome", "apology"),
    [
        (400, "failed", "utter_internal_error_rasa"),
        (404, "failed", "utter_internal_error_rasa"),
        (500, "unknown", "utter_outcome_unknown"),
        ("words", "unknown", "utter_outcome_unknown"),
    ],
)
def test_a_write_is_unknown_only_if_it_may_have_run(server, library, reply, outcome, apology):
    talk = at_confirmation(library())
    server.actions["action_reserve"] = lambda slots: reply
    turn = talk(YES, faults=True)
    assert (turn.tool_calls[0].outcome, said(turn)) == (outcome, [apology])
    assert "private" not in str(turn.errors)


def test_a_write_that_times_out_is_unknown(server, library):
    talk = at_confirmation(library({"assistant.yml": "tools: {action_reserve: {timeout: 0.5}}"}))
    server.actions["action_reserve"] = lambda slots: (over.wait(), {})[1]
    over = threading.Event()
    turn = talk(YES, faults=True)
    over.set()
    assert said(turn) == ["utter_outcome_unknown"]


def test_a_server_that_is_gone_changed_nothing_and_its_token_stays_private(server, library):
    talk = at_confirmation(
        library({"endpoints.yml": "action_endpoint:\n  url: ${LIBRARY_ACTIONS}\n  token: sesame"})
    )
    assert server.requests[0]["path"] == "/webhook?token=sesame"
    server.shutdown()
    server.server_close()
    turn = talk(YES, faults=True)
    assert turn.tool_calls[0].outcome == "failed"
    assert "cannot be reached" in turn.errors[0] and "sesame" not in turn.errors[0]


def test_with_no_actions_it_still_loads_and_talks(library):
    assistant = Assistant.load(library())
    assert "needs the environment variable LIBRARY_ACTIONS" in str(assistant.warnings)
    talk = Talk(assistant)
    assert said(talk("/notice"))[:2] == ["utter_welcome_reader", "utter_notice"]
    assert said(talk("/reserve", faults=True)) == ["utter_internal_error_rasa"]


def after(server, library, *events):
    server.actions["action_find_shelf"] = lambda slots: {
        "events": [{"event": "slot", "name": "shelf", "value": 1}, *events]
    }
    talk = Talk(Assistant.load(library()))
    talk('/reserve{"book": "Emma"}')
    return talk, talk("/SetSlots(branch=Harbour)", faults=True)


def test_a_followup_runs_before_the_flow_goes_on(server, library):
    _, turn = after(server, library, {"event": "followup", "name": "utter_notice"})
    assert said(turn) == ["utter_notice", "utter_ask_go_ahead"]


def test_a_followup_cannot_write_without_consent(server, library):
    _, turn = after(server, library, {"event": "followup", "name": "action_reserve"})
    assert "action_reserve" not in server.ran and "no confirmation" in turn.errors[0]


def test_a_restart_forgets_the_flow_and_starts_the_session_again(server, library):
    _, turn = after(server, library, {"event": "restart"})
    assert (turn.stack, turn.slots, turn.errors) == ([], {"reader": "Noor"}, [])


def test_a_pause_leaves_the_session_to_a_person(server, library):
    talk, turn = after(server, library, {"event": "pause"})
    assert turn.paused and not talk("hello?").replies
    assert said(talk(None, event="hand_back"))[-1] == "utter_ask_go_ahead"


def test_ending_the_session_ends_its_flows(server, library):
    _, turn = after(server, library, {"event": "session_ended"})
    assert (turn.stack, turn.replies, turn.errors) == ([], [], [])


def test_a_slot_that_does_not_exist_is_left_out(server, library):
    _, turn = after(server, library, {"event": "slot", "name": "shelve", "value": 2})
    assert (said(turn), turn.slots["shelf"]) == (["utter_ask_go_ahead"], 1)


def test_an_empty_slot_is_never_printed(server, library):
    _, turn = after(server, library, {"event": "slot", "name": "shelf", "value": None})
    assert said(turn) == ["utter_internal_error_rasa"] and "'shelf' has no value" in turn.errors[0]


def test_a_python_tool_takes_an_actions_place(server, library):
    tools = "from cuecard import Result\ndef action_reserve(title):\n    return Result(slots={'ticket': 'P-' + title})"
    turn = at_confirmation(library({"assistant.yml": "name: Libby", "tools.py": tools}))(YES)
    assert turn.replies[0].text.endswith("P-Emma.") and "action_reserve" not in server.ran
