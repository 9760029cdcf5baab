import pytest

from cuecard.core.errors import DefinitionError
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, define

LONG_YES = "Yes, she's waiting for it"
YES = "SetSlot(ok, true)"


def pay():
    pass


def asked(model=None, step="confirms: true", **keys):
    assistant = define(
        f"""
        slots: {{ok: bool}}
        responses: {{utter_ask_ok: "Send $50 to Mia?"}}
        flows:
          send:
            description: Send money.
            steps: [{{collect: ok, {step}}}, {{action: pay}}]
        """,
        pay,
        **keys,
    )
    talk = Talk(assistant, model)
    talk("/StartFlow(send)")
    return talk


@pytest.mark.parametrize("consent", ["understood", "plain"])
def test_a_plain_yes_writes_with_no_model_call(consent):
    with ScriptedModel() as model:
        assert called(asked(model, consent=consent)("yes please, send it")) == ["pay"]


def test_a_longer_yes_counts_if_the_model_or_the_caller_reads_one():
    with ScriptedModel([plan(YES)]) as model:
        assert called(asked(model)(LONG_YES)) == ["pay"]
    assert called(asked()(LONG_YES, YES)) == ["pay"]


def test_with_no_model_the_question_is_put_again():
    talk = asked()
    turn = talk(LONG_YES)
    assert not called(turn) and turn.text.endswith("Send $50 to Mia?")
    assert called(talk("yes")) == ["pay"]


def test_what_only_begins_like_a_yes_is_the_models_to_read():
    with ScriptedModel([plan("SetSlot(ok, false)")]) as model:
        assert not called(asked(model)("great, thanks for nothing"))


def test_a_veto_stands_against_the_model():
    assert not called(asked()("yes, if it's free", YES))


@pytest.mark.parametrize(
    ("assistant", "step", "writes"),
    [("plain", "null", False), ("understood", "plain", False), ("plain", "understood", True)],
)
def test_a_steps_rule_comes_before_the_assistants(assistant, step, writes):
    talk = asked(step=f"confirms: true, consent: {step}", consent=assistant)
    assert bool(called(talk(LONG_YES, YES))) is writes


def test_only_a_confirmation_takes_the_key():
    with pytest.raises(DefinitionError, match="confirms: true"):
        asked(step="consent: plain")


def test_a_request_that_may_mean_the_last_ones_values_is_the_models_to_read():
    assistant = define(
        """
        slots: {day: date, period: {type: categorical, values: [morning, afternoon]}, ok: bool}
        responses: {utter_ask_day: "Which day?", utter_ask_period: "When?", utter_ask_ok: "The {period}?"}
        flows:
          van:
            description: Book the van.
            examples: [book the van]
            steps: [{collect: day}, {collect: period}, {collect: ok, confirms: true}, {action: pay}]
        """,
        pay,
    )
    meant = plan("StartFlow(van)", "SetSlot(day, tomorrow)", "SetSlot(period, afternoon)")
    with ScriptedModel([meant]) as model:
        talk = Talk(assistant, model)
        for text in ("book the van for tomorrow", "morning", "yes"):
            assert not talk(text).model_calls
        assert talk("book the van for the afternoon").text == "The afternoon?"
