import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, Field

from cuecard import DefinitionError
from cuecard.dialogue.cards.preferences import Preferences
from cuecard.stores.preferences import change, forget, remembered
from cuecard.testing import ScriptedModel, plan


@pytest.fixture
def known(studio):
    """A customer who has sent one newsletter, in a new session on another channel."""
    talk = studio(customer="kim", channel="web")
    talk.begin()
    talk.finish()
    return talk.anew(channel="sms")


def test_a_completed_flow_is_offered_next_time_and_fills_nothing_unasked(known):
    assert remembered(known.store, "kim")["Studio"]["slots"] == {"topic": "bees", "pages": 2}
    known.say(None)
    turn = known.say("write a newsletter")
    assert turn.text == "What is it about?\nSame as last time: bees, 2 pages?"
    assert turn.slots == {}


@pytest.mark.parametrize("answer", ["yes", "same as last time", "the usual, please"])
def test_a_yes_takes_the_offer_for_the_slots_still_empty(known, answer):
    known.say("a newsletter on ants", "StartFlow(newsletter)", "SetSlot(topic, ants)")
    assert known.say(answer).slots == {"topic": "ants", "pages": 2}


def test_the_model_is_told_of_last_choices_only_where_there_are_some(known):
    def prompt(customer):
        model = ScriptedModel([plan("ChitChat()")])
        graph = known.assistant.compile(model, store=known.store, local_reader=False)
        graph.invoke({"messages": [("user", "as before")]}, context={"customer": customer})
        return model.calls[0].prompt

    assert "or their usual (newsletter)" in prompt("kim") and "UseLastChoices" not in prompt("lee")


def test_a_no_leaves_the_question_open(known):
    known.say("write a newsletter")
    turn = known.say("no")
    assert (turn.flow, turn.slots) == ("newsletter", {})


def test_one_button_fills_everything_but_skips_no_card_or_confirmation(known, world):
    world.reset()
    known.say(None)
    assert "As last time: bees, 2 pages" in known.press(0).text
    assert known.card.title == "Subject"
    for _ in range(3):
        known.press(0)
    assert known.turn.text == "Send it?" and not world.done("mail")


@pytest.mark.parametrize("ending", ["cancel", "no"])
def test_nothing_is_learned_from_a_flow_that_was_cancelled_or_declined(studio, ending):
    talk = studio(customer="kim")
    talk.begin()
    talk.finish(ending)
    assert talk.say("yes").flow is None
    assert remembered(talk.store, "kim") == {}


@pytest.mark.parametrize("other", [None, "", "Kim", "kim.", {"name": "kim"}])
def test_preferences_reach_no_other_customer_and_no_guest(known, world, other):
    known.anew(customer=other)
    assert not known.say(None).buttons
    assert known.say("/UseLastChoices(newsletter)").flow is None
    known.begin("ants")
    assert world.composed[-1][2] == {}


def test_a_guest_leaves_no_preferences(talk):
    talk.begin()
    talk.finish()
    assert talk.store.search(("cuecard", "preferences")) == []


def test_tools_and_the_model_are_told_but_the_model_cannot_fill_a_slot_from_them(known, studio, world):
    known.begin("ants")
    assert world.composed[-1][2] == {"topic": "bees", "pages": 2}
    model = ScriptedModel([plan("StartFlow(newsletter)", "SetSlot(topic, bees)")])
    turn = studio(model=model, store=known.store, customer="kim").say(
        "time to get the word out, you know how"
    )
    assert "bees" in model.calls[0].prompt
    assert (turn.flow, turn.slots) == ("newsletter", {})


def test_erased_preferences_are_gone(known):
    assert forget(known.store, "kim") and not forget(known.store, "kim")
    assert known.say("write a newsletter").text == "What is it about?"


@pytest.mark.parametrize(
    ("runs", "level"), [(0, "new"), (2, "new"), (3, "returning"), (9, "returning"), (10, "regular")]
)
def test_familiarity_goes_by_completed_runs(runs, level):
    assert Preferences(runs=runs).familiarity == level


def test_templates_read_the_familiarity(studio):
    talk = studio(customer="kim")
    said = [talk.anew().say("check my credits").replies[0].text for _ in range(4)]
    assert ["returning" in text for text in said] == [False, False, False, True]


class Reader(BaseModel):
    name: str
    passport: str = Field(json_schema_extra={"sensitive": True})


def test_sensitive_values_are_not_kept_even_inside_a_record_or_a_list(studio):
    record = {"type": "record", "model": Reader}
    slots = {
        "editor": record | {"remember": True},
        "readers": {"type": "list", "items": record, "remember": True},
        "codes": {"type": "list", "items": {"type": "text", "sensitive": True}, "remember": True},
        "pin": {"type": "text", "sensitive": True},
        "memo": {"type": "text", "remember": True},
    }
    flows = {"join": {"description": "Join.", "steps": [{"collect": slot} for slot in slots]}}
    responses = {f"utter_ask_{slot}": "And?" for slot in slots}
    talk = studio(keys=lambda _: {"slots": slots, "flows": flows, "responses": responses}, customer="kim")
    for payload in (
        "StartFlow(join)",
        'SetSlot(editor, {"name": "Ana", "passport": "X4455"})',
        'SetSlot(readers, [{"name": "Bo", "passport": "Y6677"}])',
        'SetSlot(codes, ["Z8899"])',
        "SetSlot(pin, 7301)",
        "SetSlot(memo, my pin is 7301)",
    ):
        talk.say(f"/{payload}")
    kept = remembered(talk.store, "kim")["Studio"]
    assert kept["slots"] == kept["flows"]["join"] == {"editor": {"name": "Ana"}, "readers": [{"name": "Bo"}]}
    talk.anew().say("/UseLastChoices(join)")
    assert "passport" in talk.turn.replies[-1].text


def test_a_slot_that_is_no_longer_remembered_is_not_offered(known, studio):
    talk = studio(
        keys=lambda base: {"slots": base["slots"] | {"pages": "int"}}, store=known.store, customer="kim"
    )
    assert talk.say("/UseLastChoices(newsletter)").slots == {"topic": "bees"}


def test_a_store_that_fails_does_not_fail_the_turn(studio):
    class Down(InMemoryStore):
        def batch(self, ops):
            raise OSError("down")

    turn = studio(store=Down(), customer="kim").say("check my credits")
    assert "nine credits" in turn.text and turn.errors


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            lambda b: {"slots": b["slots"] | {"confirm": {"type": "bool", "remember": True}}},
            "cannot be remembered",
        ),
        (
            lambda b: {"slots": b["slots"] | {"pin": {"sensitive": True, "remember": True}}},
            "never remembered",
        ),
        (
            lambda b: {"flows": {"credits": b["flows"]["credits"] | {"if": "std.familiarity = 'regular'"}}},
            "never changes how a flow runs",
        ),
    ],
)
def test_a_definition_that_misuses_preferences_is_rejected(studio, keys, cause):
    with pytest.raises(DefinitionError, match=cause):
        studio(keys=keys)


@pytest.mark.parametrize(
    ("language", "wish", "subject", "body"),
    [
        ("en", "livelier and shorter, and mention our honey", "livelier; shorter", "livelier"),
        ("zh", "活泼一点，短一些，写上蜂蜜", "活泼一点; 短一些", "活泼一点"),
    ],
)
def test_style_is_learned_from_what_was_asked_of_an_accepted_card(
    studio, world, language, wish, subject, body
):
    talk = studio(language, customer="kim")
    talk.begin()
    talk.say(wish, f"RegenerateCard({wish})")
    talk.finish()
    talk.anew().begin()
    talk.press(0)
    assert [instruction for instruction, *_ in world.composed[-2:]] == [subject, body]


def test_a_later_wish_replaces_an_earlier_one_and_one_that_was_taken_back_is_not_learned(studio):
    talk = studio(customer="kim")
    talk.begin()
    for message in ("shorter", "longer", "more formal", "undo"):
        talk.say(message)
    talk.finish()
    assert remembered(talk.store, "kim")["Studio"]["style"] == {"Subject": {"length": "longer"}}


def knowing(studio, **known):
    """What an earlier release stored has no more than this."""
    store, choices = InMemoryStore(), {"topic": "bees", "pages": 2}
    stored = {"Studio": {"slots": choices, "flows": {"newsletter": choices}, **known}}
    store.put(("cuecard", "preferences"), "kim", {"format": 1, "assistants": stored})
    return studio(customer="kim", store=store)


@pytest.mark.parametrize(
    ("runs", "replies"),
    [
        (1, ["utter_ask_topic", "utter_same_as_last_time"]),
        (3, ["utter_same_as_last_time"]),
        (10, ["utter_using_last_choices", "utter_review_card"]),
    ],
)
def test_each_level_is_asked_less(studio, runs, replies):
    talk = knowing(studio, runs=runs - 1)
    talk.begin()
    talk.finish()
    assert [reply.response for reply in talk.anew().say("write a newsletter").replies] == replies


def test_a_regular_is_still_asked_for_what_varies(studio):
    talk = knowing(studio, runs=20)
    talk.begin("ants")
    talk.finish()
    turn = talk.anew().say("a newsletter", "StartFlow(newsletter)")
    assert (turn.replies[-1].response, turn.slots) == ("utter_same_as_last_time", {})


def test_a_regular_is_asked_when_a_write_would_follow_unseen(studio):
    steps = [{"collect": "topic"}, {"action": "reserve"}]
    talk = studio(
        keys=lambda _: {"flows": {"newsletter": {"description": "Go.", "steps": steps}}}, customer="kim"
    )
    stored = knowing(studio, runs=20, steady={"newsletter": ["topic"]}).store.search(("cuecard",))[0]
    talk.store.put(stored.namespace, stored.key, stored.value)
    assert not talk.say("/StartFlow(newsletter)").tool_calls


def test_sessions_that_finish_together_lose_no_update():
    class Slow(InMemoryStore):
        def get(self, *args, **keys):
            item = super().get(*args, **keys)
            time.sleep(0.01)
            return item

    store = Slow()
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda _: change(store, "kim", "A", lambda old: {"runs": old.get("runs", 0) + 1}), range(4)
            )
        )
    assert remembered(store, "kim") == {"A": {"runs": 4}}


def test_a_write_by_another_process_in_between_is_not_lost(shared, tmp_path):
    with shared[1]["en"].open(db=tmp_path / "s.db") as desk:
        rivals = [{"format": 1, "assistants": {"A": {"runs": runs}}} for runs in (7, 5)]

        def count(old):
            if rivals:
                desk.store.put(("cuecard", "preferences"), "kim", rivals.pop())
            return {"runs": old.get("runs", 0) + 1}

        change(desk.store, "kim", "A", count)
        assert desk.preferences("kim") == {"A": {"runs": 8}}
