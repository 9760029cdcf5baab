import pytest

from cuecard.testing import ScriptedModel, SimulatedCustomer, compare, plan


def host(call):
    if call.task == "final_update":
        return {"updates": [], "resets": []}
    return plan(*["UpdateField(party, 2)"] * ("2 of us" in call.prompt), draft="Go on?")


def guest(*answers, **options):
    model = ScriptedModel(answers or (lambda call: {"message": "2 of us", "leaves": False}))
    return SimulatedCustomer("A hurried <b>guest</b>", "Book a room", model, **options), model


def test_configurations_are_compared_on_fields_turns_and_calls(inn):
    configurations = {"<short>": inn.build(budget="2 turns"), "endless": inn.build()}
    comparison = compare(configurations, guest()[0], ScriptedModel(host), runs=2, max_turns=4)
    assert comparison.rows() == [
        ("<short>", "1 of 5", "2", "4", "budget"),
        ("endless", "1 of 5", "4", "5", "turn cap"),
    ]
    assert "&lt;short&gt;" in comparison._repr_html_()


def test_the_customer_is_told_who_they_are_and_may_leave(inn):
    customer, model = guest("no JSON", {"message": "bye", "leaves": True})
    run = customer.play(inn.build(), ScriptedModel(host))
    assert (run.ended, run.transcript[:2]) == (
        "customer_left",
        [("assistant", "Go on?"), ("customer", "bye")],
    )
    assert all(part in model.calls[0].prompt for part in ("hurried", "Book a room", "Go on?"))


def test_a_budget_of_time_runs_on_the_customers_pace(inn):
    run = guest(seconds=100)[0].play(inn.build(budget="5 minutes"), ScriptedModel(host))
    assert (run.ended, run.turns_used) == ("budget", 3)


def test_a_customer_whose_model_fails_is_reported(inn):
    assert "down" in guest(RuntimeError("down"))[0].play(inn.build()).ended


def test_a_comparison_needs_a_run(inn):
    with pytest.raises(ValueError, match="at least one run"):
        compare({"a": inn.build()}, guest()[0], runs=0)
