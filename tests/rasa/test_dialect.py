"""What Rasa accepts, however loosely it is written, loads and does what its author meant."""

from itertools import count

import pytest

from cuecard import Assistant
from cuecard.core.errors import DefinitionError
from cuecard.graph.assembly import revise
from tests.transcript import Talk, said

SORRY = "utter_internal_error_rasa"


@pytest.fixture
def project(server, library):
    copies = count()

    def load(steps, domain="", **files):
        flows = f"flows: {{extra: {{description: More., steps: {steps}}}}}"
        data = {f"data/{name}.yml": text for name, text in files.items()}
        return Assistant.load(
            library({"data/extra.yml": flows, "domain/extra.yml": domain} | data, f"p{next(copies)}")
        )

    return load


def asking(project, values, condition, kind="categorical"):
    branches = f"[{{if: '{condition}', then: [{{action: utter_notice, next: END}}]}}, {{else: END}}]"
    domain = f"""
        slots: {{twin: &same {{type: {kind}, values: {values}}}, pick: *same}}
        responses: {{utter_ask_pick: [{{text: Pick one.}}]}}
    """
    talk = Talk(project(f"[{{collect: pick, next: {branches}}}]", domain))
    talk("/StartFlow(extra)")
    return talk


@pytest.mark.parametrize(
    ("values", "condition", "answer", "holds"),
    [
        ("[true, false]", "slots.pick", "no", False),
        ("[true, false]", "slots.pick = true", "yes", True),
        ("[1, 2, 3]", "slots.pick >= 2", "3", True),
        ("[1, 2, 3]", "slots.pick >= 2", "1", False),
        ("[-1, 0.5]", "slots.pick = 0.5", "0.5", True),
        ("[none, some]", 'slots.pick = "none"', "/SetSlots(pick=none)", True),
        ("[worn, Worn]", 'slots.pick = "worn"', "worn", True),
    ],
)
def test_a_choice_keeps_its_declared_type(project, values, condition, answer, holds):
    replies = said(asking(project, values, condition)(answer))
    assert replies == ["utter_notice"] * holds + ["utter_can_do_something_else"]


def test_a_number_that_is_not_listed_is_turned_away(project):
    turn = asking(project, "[7, 14]", "slots.pick", "strict_categorical")("9", "SetSlot(pick, 9)")
    assert said(turn) == ["utter_categorical_slot_rejection", "utter_ask_pick"]
    assert "7 or 14" in turn.replies[0].text
    talk = asking(project, "[7, 14], initial_value: 0", "slots.pick")
    assert said(talk.turns[-1])[-1] == "utter_ask_pick"


@pytest.mark.parametrize(
    ("action", "domain", "warning"),
    [
        ("action_back", "", "'action_back' is not supported"),
        ("loan_form", "forms: {loan_form: {required_slots: []}}", "'loan_form' is not supported"),
        ("utter_gone", "actions: [utter_gone]", "no tool or response 'utter_gone'"),
        ("utter_odd", "responses: {utter_odd: [{text: '{{ a b }}', metadata: {template: jinja}}]}", "Jinja"),
    ],
)
def test_a_step_that_cannot_run_is_a_warning_and_then_an_apology(project, action, domain, warning):
    assistant = project(f"[{{action: {action}}}, {{action: utter_notice}}]", domain)
    assert warning in "\n".join(map(str, assistant.warnings))
    assert said(Talk(assistant)("/StartFlow(extra)", faults=True))[1:] == [SORRY]


def test_a_rejection_with_no_response_still_rejects(project):
    rule = "{if: slots.pick > 3, utter: utter_gone}"
    domain = "slots: {pick: {type: float}}\nresponses: {utter_ask_pick: [{text: Pick one.}]}"
    talk = Talk(project(f"[{{collect: pick, rejections: [{rule}]}}, {{action: utter_notice}}]", domain))
    talk("/StartFlow(extra)")
    assert said(talk("9", faults=True)) == [SORRY]


def test_leftovers_of_an_nlu_assistant_do_no_harm(project):
    assistant = project(
        "[{action: action_deactivate_loop}, {action: utter_beside}, {action: utter_when}]",
        """
        slots: {sure: {type: bool, values: [true, false]}}
        responses:
          utter_nothing: []
          utter_unused: [{text: Never., condition: slots.gone, translation: {de: null}}]
          utter_when: [{text: Never., condition: [{type: slot, name: gone, value: 1}]}, {text: Always.}]
        """,
        nlu="nlu: [{intent: hi}]\nresponses: {utter_beside: [{text: Beside.}]}",
    )
    assert [r.text for r in Talk(assistant)("/StartFlow(extra)").replies[1:3]] == ["Beside.", "Always."]


def test_a_missing_response_among_an_actions_replies_is_passed_over(project, server):
    server.actions["action_tell"] = lambda slots: {
        "responses": [{"response": "utter_gone"}, {"text": "Told."}]
    }
    talk = Talk(project("[{action: action_tell}, {action: utter_notice}]", "actions: [action_tell]"))
    assert said(talk("/StartFlow(extra)"))[1:3] == ["Told.", "utter_notice"]


def test_a_revision_answers_only_for_what_it_breaks(project):
    resources = project("[{action: action_back}]").resources
    assert (
        revise(resources, "utter_notice", "Shut.").definition.responses["utter_notice"].variations[0].text
        == "Shut."
    )
    with pytest.raises(DefinitionError, match="utter_notice"):
        revise(resources, "utter_notice", None)
