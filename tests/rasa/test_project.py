import shutil

import pytest
from typer.testing import CliRunner

from cuecard import Assistant
from cuecard.app.cli import app
from cuecard.core.errors import DefinitionError
from cuecard.testing import ScriptedModel
from cuecard.testing.conversations import run_tests
from tests.transcript import Talk, said


def flow(steps, name="extra"):
    return {"data/extra.yml": f"flows: {{{name}: {{description: More., steps: {steps}}}}}"}


def test_check_passes_and_asks_the_server_for_its_actions(server, library):
    del server.actions["action_reserve"]
    result = CliRunner().invoke(app, ["check", str(library())])
    assert result.exit_code == 0
    assert "lacks these actions: action_reserve" in " ".join(result.output.split())
    assert "NEVER_SET" not in result.output


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        (
            {"data/nlu.yml": "nlu: [{intent: hi}]\nresponses: {utter_faq/a: 3}"},
            "rules and stories are not supported",
        ),
        ({"domain/old.yml": "forms: {f: {required_slots: []}}"}, "Forms are not supported"),
        ({"domain/old.yml": "session_config: {session_expiration_time: soon}"}, "has no effect"),
        ({"domain/old.yml": "slots: {x: {type: addons.Odd}}"}, "any value is taken"),
        ({"domain/old.yml": "slots: {x: {type: bool, mappings: [{type: custom, action: a}]}}"}, "every turn"),
        ({"domain/z.yml": "responses: {utter_notice: [{text: Again.}]}"}, "already defined"),
        ({"config.yml": "pipeline: [{name: DIETClassifier}]"}, "DIETClassifier"),
        ({"config.yml": "language: qq\npolicies: [{name: RulePolicy}]"}, "RulePolicy is not run"),
        (
            {"config.yml": "policies: [{name: EnterpriseSearchPolicy, vector_store: {type: qdrant}}]"},
            "Answers come from docs",
        ),
        ({"docs/odd.txt": "\0"}, "no document is searched"),
        ({"endpoints.yml": "action_endpoint: {url: 'localhost:5055'}"}, "gRPC"),
        ({"endpoints.yml": "action_endpoint: {actions_module: nowhere}"}, "no module 'nowhere'"),
        (flow("[{collect: title, dtmf: {length: 4}}]"), "Voice is not supported"),
        (flow("[{collect: title, descripton: A slip.}]"), "Did you mean 'description'"),
        (flow("[{collect: title, next: [{if: slots.title, then: END}]}]"), "do not end in `else`"),
        (flow("[{call: lookup, mcp_server: books, mapping: {}}]"), "MCP tool 'lookup'"),
        (flow("[{call: scout}]") | {"sub_agents/scout/config.yml": "agent: {}"}, "sub-agent 'scout'"),
        (flow("[{action: action_listen}]", "pattern_collect_information"), "is never run"),
    ],
)
def test_what_is_not_supported_is_named_and_the_rest_runs(server, library, files, warning):
    assistant = Assistant.load(library(files))
    assert warning in "\n".join(map(str, assistant.warnings))
    assert "utter_notice" in said(Talk(assistant)("/notice"))


def test_an_unsupported_step_ends_its_flow_with_an_apology(server, library):
    talk = Talk(Assistant.load(library(flow("[{call: lookup, mcp_server: books}, {action: utter_notice}]"))))
    assert said(talk("/StartFlow(extra)", faults=True))[1:] == ["utter_internal_error_rasa"]


def test_a_real_mistake_is_still_an_error_with_its_line(library):
    text = (
        (library(name="first") / "data/flows.yml").read_text().replace("utter_welcome_reader", "utter_welcom")
    )
    with pytest.raises(DefinitionError, match=rf"flows.yml:{len(text.splitlines())}: error: .*utter_welcom'"):
        Assistant.load(library({"data/flows.yml": text}))


def test_files_are_found_outside_the_usual_folders_and_as_windows_saves_them(server, library):
    usual, moved = (
        library(),
        library({"tools.py": "raise RuntimeError('not ours')", "domain/empty.yml": ""}, "moved"),
    )
    shutil.move(moved / "data", moved / "flows")
    shutil.move(moved / "domain", moved / "vocabulary")
    for file in list(moved.rglob("*.yml")):
        file.with_suffix(".yaml").write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
        file.unlink()
    assert Assistant.load(moved).definition.model_dump() == Assistant.load(usual).definition.model_dump()


@pytest.mark.parametrize(
    ("after", "confirms", "read_only", "needs_consent"),
    [
        ("next: [{if: not slots.go_ahead, then: END}, {else: do}]}", True, False, True),
        (
            "next: fork}, {id: fork, noop: true, next: [{if: slots.go_ahead = true, then: do}, {else: END}]}",
            True,
            False,
            True,
        ),
        ("next: do}", True, False, False),
        ("next: [{if: slots.go_ahead, then: END}, {else: do}]}", False, False, False),
        (
            "next: [{if: slots.go_ahead, then: [{action: utter_notice, next: do}]}, {else: END}]}",
            True,
            False,
            True,
        ),
    ],
)
def test_only_a_yes_that_leads_to_an_action_is_its_consent(
    library, after, confirms, read_only, needs_consent
):
    steps = f"[{{collect: go_ahead, ask_before_filling: true, {after}, {{id: do, action: action_renew}}]"
    assistant = Assistant.load(library(flow(steps) | {"domain/more.yml": "actions: [action_renew]"}))
    settings = assistant.resources.tools["action_renew"].settings
    assert assistant.definition.flows["extra"].steps[0].confirms == confirms
    assert (settings.read_only, settings.needs_consent) == (read_only, needs_consent)


def test_a_declared_write_needs_a_confirmation(library):
    with pytest.raises(DefinitionError, match="no confirmation"):
        Assistant.load(library({"assistant.yml": "tools: {action_find_shelf: {read_only: false}}"}))


def test_a_closed_flow_starts_only_by_the_authors_button(server, library):
    closed = """
        flows:
          menu: {description: Show the menu., steps: [{action: utter_menu}]}
          hidden: {description: Hidden., if: false, nlu_trigger: [{intent: more}], steps: [{action: utter_notice}]}
        responses: {utter_menu: [{text: Pick one., buttons: [{title: More, payload: /more}]}]}
    """
    talk = Talk(Assistant.load(library({"data/closed.yml": closed})))
    assert "utter_notice" not in said(talk("/more"))
    talk("/StartFlow(menu)")
    assert "utter_notice" in said(talk("/more"))


def test_an_intent_fills_the_slots_mapped_to_it(server, library):
    slots = "slots: {quiet: {type: bool, mappings: [{type: from_intent, intent: deny, value: false}]}}"
    files = flow("[{collect: quiet}, {collect: title}]") | {
        "domain/q.yml": slots + "\nresponses: {utter_ask_quiet: [{text: Quiet room}]}"
    }
    talk = Talk(Assistant.load(library(files)))
    talk("/StartFlow(extra)")
    assert talk("/deny").slots["quiet"] is False


def test_a_response_is_rephrased_by_its_own_prompt(server, library):
    model = ScriptedModel([{"reply": "Hear this: on Sundays the stacks close early."}])
    turn = Talk(Assistant.load(library()), model)("/notice")
    assert turn.replies[1].text.startswith("Hear this") and turn.replies[0].source == "template"
    assert "Say [draft] like a town crier." in model.calls[0].prompt


def test_with_no_model_the_written_text_is_sent_without_its_prompt(server, library):
    reply = Talk(Assistant.load(library()))("/notice").replies[1]
    assert (reply.text, reply.metadata) == ("The stacks close early on Sundays.", {})


@pytest.mark.parametrize(
    ("nlg", "asked"), [("{}", [False, False]), ("{type: rephrase, rephrase_all: true}", [True, True])]
)
def test_endpoints_decide_what_is_rephrased(library, nlg, asked):
    responses = Assistant.load(library({"endpoints.yml": f"nlg: {nlg}"})).definition.responses
    assert [
        "rephrase" in responses[n].variations[0].metadata for n in ("utter_notice", "utter_reserved")
    ] == asked


def test_a_question_is_answered_from_the_documents(server, library):
    turn = Talk(Assistant.load(library()))("What is the fine for a late book?", "SearchAndReply()")
    assert "twenty pence" in turn.replies[-1].text


def test_rasas_defaults_decline_small_talk_and_have_nothing_to_search(server, library):
    talk = Talk(Assistant.load(library({"config.yml": "language: en"})))
    assert said(talk("who will win the cup final", "ChitChat()"))[-1] == "utter_cannot_handle"
    assert said(talk("nice one, cheers mate", "ChitChat()", "Courtesy(thanks)")) == ["utter_closing_words"]
    assert said(talk("what are the fines", "SearchAndReply()")) == ["utter_no_knowledge_base"]


def test_a_translation_is_chosen_by_language(server, library):
    assert (
        Talk(Assistant.load(library()), locale="de")("/reserve").replies[-1].text
        == "Welches Buch möchten Sie?"
    )


def test_an_empty_response_silences_a_built_in_one(server, library):
    folder = library({"domain/q.yml": "responses: {utter_can_do_something_else: [{text: ''}]}"})
    assert said(Talk(Assistant.load(folder))("/notice")) == ["utter_welcome_reader", "utter_notice"]


@pytest.mark.parametrize(
    ("answer", "last"), [("true", "utter_ask_title"), ("false", "utter_can_do_something_else")]
)
def test_an_overridden_pattern_may_ask_before_resuming(server, library, answer, last):
    steps = """[{collect: continue_interrupted_flow_confirmation, ask_before_filling: true, next: [
        {if: slots.continue_interrupted_flow_confirmation, then: [{action: action_continue_interrupted_flow, next: END}]},
        {else: [{action: action_cancel_interrupted_flows, next: END}]}]}]"""
    talk = Talk(Assistant.load(library(flow(steps, "pattern_continue_interrupted"))))
    talk("/reserve")
    assert talk("/notice").replies[-1].text == "Shall we go back to this: reserve book?"
    assert said(talk(f"/SetSlots(continue_interrupted_flow_confirmation={answer})")) == [last]


@pytest.mark.parametrize(("answer", "title"), [("true", "Dracula"), ("false", "Emma")])
def test_an_overridden_correction_may_ask_first(server, library, answer, title):
    steps = """[{collect: confirm_correction, next: [
        {if: slots.confirm_correction, then: [{action: action_correct_flow_slot, next: END}]}, {else: END}]}]"""
    words = """
        responses:
          utter_ask_confirm_correction:
            - text: "Change {{ context.corrected_slots.keys() | join(', ') }} in {{ context.reset_flow_id }}?"
              metadata: {template: jinja}
    """
    talk = Talk(Assistant.load(library(flow(steps, "pattern_correction") | {"domain/c.yml": words})))
    talk('/reserve{"book": "Emma"}')
    assert (
        talk("Dracula, sorry", "SetSlot(title, Dracula)").replies[0].text == "Change title in reserve_book?"
    )
    turn = talk(f"/SetSlots(confirm_correction={answer})")
    assert (turn.slots["title"], said(turn)) == (title, ["Which branch?"])


def test_a_restart_payload_runs_the_session_start_action_again(server, library):
    talk = Talk(Assistant.load(library()))
    talk('/reserve{"book": "Emma"}')
    assert talk("/restart").slots == {"reader": "Noor"}


def test_a_case_with_a_misspelt_expectation_is_skipped_and_a_stub_needs_no_server(library):
    cases = """
        stub_custom_actions:
          validate_title: {events: [], responses: [{text: Looking.}]}
        test_cases:
          - {test_case: stubbed, note: harmless, steps: [{user: /reserve}, {bot: Looking.}]}
          - test_case: misspelt
            steps:
              - user: /notice
                assertions: [{bot_uttered: {utter_name: utter_notice, text_match: never}}]
    """
    folder = library({"e2e_tests/reserve.yml": cases})
    assert [result.status for result in run_tests(folder).results] == ["passed", "skipped"]


def test_a_custom_payload_is_filled_like_text(server, library):
    words = "responses: {utter_card: [{custom: {cards: [{owner: '{reader}', size: 2}]}}]}"
    talk = Talk(Assistant.load(library(flow("[{action: utter_card}]") | {"domain/c.yml": words})))
    assert talk("/StartFlow(extra)").replies[1].custom == {"cards": [{"owner": "Noor", "size": 2}]}


def test_a_hybrid_project_routes_every_session_to_its_flows(server, library):
    folder = library({"domain/r.yml": "slots: {route_session_to_calm: {type: bool}}"})
    assert Talk(Assistant.load(folder))("/notice").slots["route_session_to_calm"] is True
