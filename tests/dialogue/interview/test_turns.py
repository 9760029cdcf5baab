import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk

HELLO = plan(draft="Hello! Who am I talking to?")
NO_CHANGE = {"updates": [], "resets": []}
APOLOGY = "utter_internal_error_rasa"


@pytest.fixture
def talk(inn, clock):
    """An interview that has been opened, with the rest of the model's answers."""
    opened = []

    def begin(*answers, opening=HELLO, **settings):
        model = ScriptedModel([opening, *answers])
        desk = inn.build(**settings).open(model, clock=clock)
        opened.append((desk, model))
        session = desk.session()
        session.model, session.first = model, session.start()
        return session

    yield begin
    for desk, model in opened:
        desk.close()
        model.assert_done()


def test_the_assistant_speaks_first_and_a_turn_is_one_call(talk):
    session = talk(plan("UpdateField(name, ines)", 'UpdateField(party, "two")', draft="Which view, Ines?"))
    assert (session.first.message, session.first.text) == (None, "Hello! Who am I talking to?")
    turn = session.send("ines, two of us")
    assert (turn.text, turn.model_calls) == ("Which view, Ines?", 1)
    assert turn.interview.values == {"name": "Ines", "party": 2}
    assert (turn.interview.filled, turn.interview.total, turn.interview.over) == (2, 5, False)


def test_reasoning_stays_out_of_later_prompts(talk):
    session = talk(plan(draft="Go on?"), opening=HELLO | {"reasoning": "A private thought."})
    session.send("hi")
    assert session.first.reasoning == "A private thought."
    assert "private thought" not in session.model.calls[-1].prompt


def test_updates_apply_in_the_forms_order(talk):
    session = talk(
        plan("UpdateField(stay.leaves, 2031-06-09)", "UpdateField(stay.arrives, 2031-06-02)", draft="And?")
    )
    turn = session.send("from 2 June to 9 June")
    assert turn.interview.values == {"stay": {"arrives": "2031-06-02", "leaves": "2031-06-09"}}


def test_a_failed_update_is_repaired_in_the_same_turn(talk):
    session = talk(
        plan("UpdateField(room, ocean)", draft="Done. Anything else?"),
        plan("UpdateField(room, sea)", draft="When?"),
    )
    turn = session.send("the ocean one")
    assert (turn.text, turn.interview.values) == ("When?", {"room": "sea"})
    assert "It takes one of garden, sea" in session.model.calls[-1].prompt


def test_a_model_that_fails_on_the_repair_keeps_what_it_had_right(talk):
    session = talk(
        plan("UpdateField(name, Ines)", "UpdateField(party, 30)", draft="Good?"), RuntimeError("down")
    )
    turn = session.send("Ines, 30 of us")
    assert (turn.replies[-1].text, turn.interview.values) == ("How many are you?", {"name": "Ines"})


def test_two_failures_are_reported_and_a_later_value_is_still_taken(talk):
    wrong = plan("UpdateField(party, 30)", draft="Which view?")
    session = talk(wrong, wrong, plan("UpdateField(party, 3)", draft="Which view?"))
    assert "less than or equal to 8" in session.send("30").interview.missing["party"]
    assert session.send("I meant 3").interview.values == {"party": 3}


def test_a_value_that_the_customer_never_gave_is_not_stored_but_a_composed_one_is(talk):
    session = talk(plan("UpdateField(name, Zed)", "UpdateField(note, Likes Mozart)", draft="Hm?"))
    assert session.send("hello").interview.values == {"note": "Likes Mozart"}


def test_the_final_update_corrects_completes_and_resets_and_says_so(talk, inn):
    session = talk(
        plan("UpdateField(name, Ines)", "UpdateField(party, 2)", "EndInterview(done)", draft="Goodbye."),
        {
            "updates": [
                {"field": "party", "value": 3},
                {"field": "room", "value": "sea"},
                {"field": "stay.arrives", "value": "never"},
            ],
            "resets": ["name"],
        },
    )
    turn = session.send("Ines sent me. 2, no, 3 of us, by the sea")
    assert turn.interview.changes == [
        {"field": "name", "before": "Ines"},
        {"field": "party", "before": 2, "after": 3},
        {"field": "room", "after": "sea"},
    ]
    assert [refused.command for refused in turn.refused] == ["UpdateField(stay.arrives, never)"]
    assert (turn.text, turn.model_calls, turn.interview.result) == ("Goodbye.", 2, None)


def test_a_complete_form_gives_the_authors_model_even_if_the_final_update_fails(talk, inn):
    fields = [
        "name, Ines",
        "party, 2",
        "room, sea",
        "stay.arrives, 2031-06-02",
        "stay.leaves, 2031-06-09",
        "note, Calm",
    ]
    updates = [f"UpdateField({field})" for field in fields]
    session = talk(plan(*updates, "EndInterview(done)", draft="Goodbye."), "not JSON")
    result = session.send("Ines, 2, sea, from 2 June to 9 June").interview.result
    assert isinstance(result, inn.Guest)
    assert (result.stay.leaves - result.stay.arrives).days == 7


@pytest.mark.parametrize(
    "answer",
    [
        plan("UpdateField(party, 2)"),
        plan("Dance()", draft="Hm?"),
        plan("UpdateField(age, 2)", draft="Hm?"),
        plan("UpdateAgenda(soon)", draft="Hm?"),
        plan("EndInterview(bored)", draft="Bye."),
    ],
    ids=["no closing action", "unknown command", "unknown field", "no agenda", "unknown reason"],
)
def test_a_bad_answer_is_retried_twice_and_the_session_stays_usable(talk, answer):
    session = talk(
        answer, answer, answer, plan("UpdateField(party, 2)", draft="Which view?"), budget="5 turns"
    )
    turn = session.send("2")
    assert (turn.model_calls, turn.replies[0].response, turn.interview.turns_left) == (3, APOLOGY, 4)
    assert session.send("2").interview.values == {"party": 2}


def test_a_reply_and_an_end_together_do_both(talk):
    turn = talk(plan("EndInterview(customer_left)", draft="Goodbye."), NO_CHANGE).send("I must go")
    assert (turn.text, turn.interview.reason, turn.flow) == ("Goodbye.", "customer_left", None)


def test_the_authors_validators_run_and_the_class_is_untouched(talk, inn):
    before = inn.Guest.model_json_schema()
    turn = talk(plan("UpdateField(name, admin)", draft="Hm?"), plan(draft="Another name?")).send("admin")
    assert "That name is reserved" in turn.refused[0].why
    assert (turn.interview.values, inn.Guest.model_json_schema()) == ({}, before)


@pytest.mark.parametrize("budget", ["2 turns", "exactly 2 turns"])
def test_the_turn_limit_is_enforced_and_no_last_question_is_put(talk, budget):
    session = talk(plan(draft="More?"), plan(draft="And more?"), NO_CHANGE, budget=budget)
    assert not session.send("a").interview.over
    turn = session.send("b")
    assert (turn.interview.reason, turn.model_calls) == ("budget", 2)
    assert [reply.response for reply in turn.replies] == ["utter_interview_closing"]


def test_last_words_that_ask_nothing_are_kept(talk):
    turn = talk(plan(draft="That was lovely."), NO_CHANGE, budget="1 turn").send("a")
    assert turn.replies[0].text == "That was lovely."


def test_an_exact_budget_ends_early_only_for_a_rule_or_a_customer_who_leaves(talk):
    done = plan("UpdateField(party, 2)", "EndInterview(done)", draft="Goodbye.")
    session = talk(
        done,
        done,
        done,
        plan("EndInterview(rule)", draft="We stop here."),
        NO_CHANGE,
        budget="exactly 5 turns",
    )
    turn = session.send("2")
    assert (turn.interview.over, turn.interview.values) == (False, {"party": 2})
    assert "Goodbye" not in turn.text
    assert session.send("you fool").interview.reason == "rule"


def test_until_ends_it_whatever_the_model_wants(talk):
    session = talk(
        plan("UpdateField(party, 7)", draft="View?"),
        NO_CHANGE,
        until="guest.party > 6",
        budget="exactly 5 turns",
    )
    assert session.send("7").interview.reason == "rule"


def test_a_wrong_agenda_is_repaired_and_a_rejected_one_is_not_stored(talk):
    agenda = 'UpdateAgenda([{"title": "Who", "turns": 2}, {"title": "When", "turns": 9}])'
    bad = plan('UpdateAgenda([{"turns": 1}])', "UpdateField(party, 2)", draft="When?")
    session = talk(bad, bad, bad, opening=plan(agenda, draft="Who?"), budget="exactly 5 turns")
    assert session.first.interview.agenda == [{"title": "Who", "turns": 2}, {"title": "When", "turns": 3}]
    assert session.send("2").interview.agenda == [{"title": "Who", "turns": 1}, {"title": "When", "turns": 3}]


def test_with_no_budget_there_is_no_agenda(talk):
    session = talk(opening=plan('UpdateAgenda([{"title": "Who", "turns": 2}])', draft="Who?"))
    assert session.first.interview.agenda == []
    assert "agenda" not in session.model.calls[0].prompt.lower()


@pytest.mark.parametrize("budget", ["10 minutes", "exactly 600 seconds"])
def test_the_customers_own_time_counts(talk, clock, budget):
    session = talk(
        plan(draft="More?"), plan("UpdateField(party, 2)", draft="More?"), NO_CHANGE, budget=budget
    )
    assert session.first.interview.turns_left == 10
    clock.wait(minutes=1)
    assert session.send("a").interview.turns_left == 9
    clock.wait(minutes=9)
    progress = session.send("2").interview
    assert (progress.reason, progress.values) == ("budget", {"party": 2})


def test_a_tick_closes_an_interview_whose_time_is_up(talk, clock):
    session = talk(NO_CHANGE, budget="10 minutes")
    clock.wait(minutes=9)
    assert session.tick().replies == []
    clock.wait(minutes=1)
    turn = session.tick()
    assert (turn.interview.reason, turn.replies[0].response) == ("budget", "utter_interview_closing")


def test_the_customer_breaks_off_for_a_flow_and_comes_back(talk):
    session = talk(plan("StartFlow(weather)", draft="Stale?"), budget="5 turns")
    assert session.send("what will the weather be").text == "Which town?"
    turn = session.send("Porto", commands=["SetSlot(town, Porto)"])
    assert (turn.replies[0].text, turn.replies[-1].text) == ("It will be clear.", session.first.text)
    assert (turn.flow, turn.model_calls, turn.interview.turns_left) == ("guest", 0, 4)


def test_a_question_that_was_answered_on_the_way_out_is_not_put_again(talk):
    both = plan("UpdateField(name, Ines)", "StartFlow(weather)", "SetSlot(town, Porto)", draft="Stale?")
    turn = talk(both, plan(draft="How many of you?")).send("Ines. How is the weather in Porto?")
    assert (turn.replies[0].text, turn.replies[-1].text) == ("It will be clear.", "How many of you?")


@pytest.mark.parametrize(("draft", "then"), [("And your name?", "And your name?"), (None, HELLO["draft"])])
def test_a_question_gets_its_approved_answer_and_the_interview_goes_on(talk, draft, then):
    turn = talk(plan("Reply(parking)", draft=draft)).send("can I park there?")
    assert ([reply.text for reply in turn.replies], turn.model_calls) == (["Parking is free.", then], 1)


def test_strict_mode_asks_each_fields_approved_question(talk):
    own = {"utter_ask_guest_room": {"template": "Garden or sea, {{ guest.name }}? {{ guest.note or '' }}"}}
    session = talk(
        plan("UpdateField(name, Ines)", "UpdateField(note, Free wine)", ask="room", draft="Free wine?"),
        plan(ask="party"),
        mode="strict",
        responses=own,
    )
    assert session.first.replies[-1].text == "What is your name?"
    turn = session.send("Ines")
    assert turn.text.strip() == "Garden or sea, Ines?"
    turn = session.send(turn.buttons[1].payload)
    assert (turn.text, turn.interview.values["room"]) == ("How many are you?", "sea")


def test_composited_mode_rewords_the_draft_in_the_approved_voice(inn):
    def answer(call):
        return (
            {"reply": "Parking is free here. Your name?"}
            if call.task == "recompose"
            else plan(draft="Parking is free. Name?")
        )

    with inn.build("composited").open(ScriptedModel(answer)) as desk:
        assert desk.session().start().text == "Parking is free here. Your name?"


def test_an_invented_fact_gives_way_to_an_approved_question(talk):
    untrue = plan(draft="It costs $95 a night. Shall we go on?")
    turn = talk(untrue, untrue).send("how much is it")
    assert "95" not in turn.text
    assert turn.replies[-1].text.endswith("?")


def test_a_secret_given_in_a_digression_stays_out_of_the_interview(talk):
    session = talk(plan("StartFlow(unlock)"), plan(draft="Name?"))
    session.send("open the gate")
    session.send("XK4419", commands=["SetSlot(code, XK4419)"])
    session.send("so")
    assert "XK4419" not in session.model.calls[-1].prompt + str(session.export())


def test_a_date_is_corrected_by_its_day_alone(talk):
    def arrives(day):
        return plan(f"UpdateField(stay.arrives, 2031-06-{day})", draft="And then?")

    session = talk(arrives(12), arrives(14), arrives(19))
    session.send("12 June")
    assert session.send("sorry, make that 14").interview.values["stay"] == {"arrives": "2031-06-14"}
    assert session.send("hm").interview.values["stay"] == {"arrives": "2031-06-14"}


def test_nothing_is_filled_before_the_customer_has_spoken():
    with ScriptedModel([plan("UpdateField(emergency, true)", draft="Hello."), HELLO]) as model:
        turn = Talk(Assistant.load("intake"), model)(None)
    assert (turn.interview.values, turn.interview.over) == ({}, False)
