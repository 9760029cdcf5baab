import pytest

from cuecard import Assistant, DefinitionError, tool
from cuecard.definition.builtin import builtin_responses, with_builtins
from cuecard.definition.model import Definition

CONFIRM = {"collect": "ok", "confirms": True}
PAY = {"action": "pay"}


def pay(amount: float): ...


def build(*steps, tools=(pay,), question="Pay {amount}?", **flows):
    return Assistant(
        slots={"amount": "float", "ok": "bool"},
        responses={"utter_ask_amount": "How much?", "utter_ask_ok": question},
        flows={name: {"description": "x", "steps": list(s)} for name, s in {"main": steps, **flows}.items()},
        tools=tools,
    )


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([PAY], "no confirmation"),
        ([CONFIRM, PAY, PAY], "no confirmation"),
        ([CONFIRM, PAY | {"id": "again", "next": "again"}], "no confirmation"),
        (
            [
                {"noop": True, "next": [{"if": "slots.amount > 9", "then": [CONFIRM]}, {"else": "go"}]},
                PAY | {"id": "go"},
            ],
            "no confirmation",
        ),
        ([{"collect": "amount", "confirms": True}], "yes or no"),
        ([{"noop": True, "next": [{"if": "slots.ok", "then": "END"}]}], "do not end in `else`"),
        (
            [{"noop": True, "next": [{"if": "amount > 1", "then": "END"}, {"else": "END"}]}],
            "Write slots.amount",
        ),
        ([{"collect": "amount", "next": "END"}, CONFIRM], "Nothing leads to"),
        ([{"collect": "amount", "id": "a"}, CONFIRM | {"id": "a"}], "is taken"),
        ([{"link": "main"}], "link to itself"),
        ([{"call": "main"}], "calling itself"),
        ([{"set_slots": [{"amount": "lots"}]}], "does not fit"),
        ([CONFIRM, PAY | {"args": {"amont": "slots.amount"}}], "Did you mean 'amount'"),
    ],
)
def test_a_flow_that_cannot_work_is_rejected(steps, words):
    with pytest.raises(DefinitionError, match=words):
        build(*steps)


def test_a_confirmation_counts_across_a_call_but_not_a_link():
    assert not build({"call": "ask"}, PAY, ask=[CONFIRM]).warnings
    with pytest.raises(DefinitionError, match="no confirmation"):
        build(CONFIRM, {"link": "rest"}, rest=[PAY])


def test_a_tool_may_opt_out_of_consent():
    def pay(amount: float): ...

    assert not build(PAY, tools=[tool(pay, confirm=False)]).warnings


def test_an_argument_that_the_question_hides_is_a_warning():
    [warning] = build(CONFIRM, PAY, question="Sure?").warnings
    assert "does not show 'amount'" in warning.cause


def test_a_question_need_not_show_a_secret():
    slots = {"amount": {"type": "float", "sensitive": True}, "ok": "bool"}
    flows = {"main": {"description": "x", "steps": [{"collect": "amount"}, CONFIRM, PAY]}}
    responses = {"utter_ask_amount": "How much?", "utter_ask_ok": "Sure?"}
    assert not Assistant(slots=slots, responses=responses, flows=flows, tools=[pay]).warnings


def test_a_named_reply_that_can_never_be_filled_is_rejected():
    with pytest.raises(DefinitionError, match="Did you mean 'amount'"):
        build(CONFIRM, question="Pay {amont}?")


def test_a_misdeclared_tool_is_explained():
    with pytest.raises(DefinitionError, match="Did you mean 'read_only'"):
        Assistant(tools=[tool(lambda: None, readonly=True)])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_built_in_patterns_pass_the_checks_in_each_language(language):
    assert builtin_responses(language).keys() == builtin_responses("en").keys()
    assert not Assistant(with_builtins(Definition(language=language))).warnings
