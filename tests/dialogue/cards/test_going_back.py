"""Versions, undo, reopening and dropping, and what a correction or a cancellation does to accepted work."""

import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.dialogue.cards.conftest import STUDIO, card
from tests.transcript import said


def press(talk, title):
    return talk.say(next(button.payload for button in talk.turn.buttons if button.title == title))


def texts(world):
    return [text for text in world.live.values() if text != "slot"]


def with_steps(*steps):
    flow = {"description": "Write.", "steps": [{"collect": "topic"}, {"collect": "pages"}, *steps]}
    return lambda base: {"flows": base["flows"] | {"newsletter": flow}}


@pytest.fixture
def at_body(talk):
    """The subject has been written by hand and accepted."""
    talk.begin()
    talk.say("change it to: Hive news")
    talk.press(0)
    return talk


@pytest.mark.parametrize(
    ("language", "message", "version"),
    [
        ("en", "Previous version", 2),
        ("en", "the earlier one was better", 2),
        ("en", "back to the original please", 1),
        ("en", "undo", 2),
        ("zh", "还是之前那版好", 2),
        ("zh", "用第一版吧", 1),
        ("zh", "撤销", 2),
    ],
)
def test_a_card_goes_back_to_an_earlier_wording(studio, world, language, message, version):
    talk = studio(language)
    versions = [talk.begin().cards[-1].content, *(talk.press(1).cards[-1].content for _ in range(2))]
    talk.say(message)
    assert (talk.card.content, talk.card.version) == (versions[version - 1], version)
    assert talk.card.versions == versions and not world.done("place")


def test_a_version_that_is_not_there_is_named(talk):
    talk.begin()
    assert said(talk.say("the fifth", "RestoreCard(5)"))[0] == "utter_no_such_version"


def test_undo_takes_an_acceptance_back_and_the_waiting_card_keeps_its_wording(at_body, world):
    body = at_body.card.content
    payload = next(button.payload for button in at_body.turn.buttons if button.title == "Undo")
    turn = at_body.say(payload)
    assert (at_body.card.content, texts(world), turn.slots.get("subject")) == ("Hive news", [], None)
    assert said(at_body.say(payload))[0] == "utter_button_out_of_date"
    at_body.press(0)
    assert (at_body.card.content, texts(world)) == (body, ["Hive news"])


def test_an_undone_card_is_to_do_again_on_the_checklist(at_body):
    at_body.press(0)
    press(at_body, "Undo")
    assert [task.status for task in press(at_body, "Undo").checklist[3:]] == ["doing", "todo", "todo"]


def test_undo_follows_the_order_of_the_decisions(at_body, world):
    at_body.press(1)
    at_body.say("no subject", "DropCard(Subject)")
    assert at_body.say("oops", "UndoCard()").cards[-1].content == "Hive news"


def test_a_reopened_card_stays_in_force_until_another_wording_is_accepted(at_body, world):
    press(at_body, "Reopen Subject")
    at_body.say("change it to: Buzz")
    assert texts(world) == ["Hive news"]
    turn = at_body.press(0)
    assert (texts(world), turn.slots["subject"], at_body.card.title) == (["Buzz"], "Buzz", "Body")


def test_keeping_a_reopened_card_writes_nothing(at_body, world):
    press(at_body, "Reopen Subject")
    assert not at_body.press(0).tool_calls and at_body.card.title == "Body"


def test_a_later_card_that_read_the_reopened_one_is_made_again(studio, world):
    body = card("Body", undo="remove") | {"args": {"part": {"value": "Body"}, "topic": "subject"}}
    talk = studio(keys=with_steps(card("Subject", into="subject", undo="remove"), body, card("Post")))
    talk.begin()
    talk.press(0)
    talk.press(0)
    talk.say("make the subject Buzz", "ReopenCard(subject)", "EditCard(Buzz)")
    talk.press(0)
    assert talk.card.content.startswith("Body on Buzz") and texts(world) == ["Buzz"]


def test_a_card_whose_undo_fails_is_not_applied_a_second_time(at_body, world):
    world.broken.add("remove")
    turn = press(at_body, "Undo")
    assert "utter_card_undone" not in said(turn) and turn.flags and at_body.card.title == "Body"
    assert said(at_body.say("/ReopenCard(Subject)"))[0] == "utter_already_done"
    assert texts(world) == ["Hive news"]


def test_a_card_with_no_undo_cannot_be_taken_back(at_body, world):
    at_body.press(0)
    at_body.press(0)
    assert "utter_already_done" in said(at_body.say("/UndoCard()")) and len(texts(world)) == 3


def test_a_write_that_cannot_be_undone_fixes_the_cards_before_it(at_body, world):
    at_body.finish()
    assert said(at_body.say("/ReopenCard(Subject)")) == ["utter_no_such_card"] and len(texts(world)) == 3


def test_the_last_card_of_a_flow_that_has_ended_can_be_undone(studio, world):
    keys = with_steps(card("Subject", undo="remove"), card("Body", undo="remove"))
    talk = studio(keys=keys, customer="kim")
    talk.begin()
    talk.press(0)
    last = talk.press(0).cards[-1]
    talk.say(f"/CardButton({last.id}, undo)")
    assert (talk.card.content, len(texts(world))) == (last.content, 1)
    assert talk.say("cancel").flow is None and len(texts(world)) == 1
    assert talk.store.get(("cuecard", "preferences"), "kim").value["assistants"]["Studio"]["runs"] == 1


@pytest.mark.parametrize("message", ["I don't want the subject after all", "drop the subject"])
def test_dropping_a_card_leaves_the_rest(at_body, world, message):
    at_body.press(0)
    turn = at_body.say(message)
    assert (world.done("remove"), len(texts(world)), at_body.card.title) == (["Hive news"], 1, "Post")
    assert turn.checklist[3].note == "skipped"


@pytest.mark.parametrize("message", ["don't drop the subject", "drop the word news from the subject"])
def test_what_only_sounds_like_dropping_a_card_takes_nothing_back(at_body, world, message):
    at_body.say(message)
    assert texts(world) == ["Hive news"]


def test_a_card_that_is_dropped_ahead_is_never_made_and_can_be_had_after_all(talk, world):
    talk.begin()
    talk.say("no body", "DropCard(Body)")
    talk.press(0)
    assert (talk.card.title, len(world.composed)) == ("Post", 2)
    assert talk.say("/UndoCard()").cards[-1].content.startswith("Body")


def test_the_button_that_undoes_a_wish_for_later_works_once(at_body, world):
    turn = at_body.say("no post", "DropCard(Post)")
    payload = next(button.payload for button in turn.buttons if button.title == "Undo")
    assert [said(at_body.say(payload))[0] for _ in range(2)] == [
        "utter_card_undone",
        "utter_button_out_of_date",
    ]
    assert texts(world) == ["Hive news"]


def test_a_dropped_card_does_not_come_back_with_a_correction(talk):
    talk.begin()
    talk.say("no subject", "DropCard(Subject)")
    assert talk.say("about wasps", "SetSlot(topic, wasps)").cards[-1].title == "Body"


def test_each_part_of_a_message_about_cards_is_carried_out(studio, world):
    commands = ["AcceptCard()", "ReopenCard(Body)", "RegenerateCard(short)", "DropCard(Post)"]
    talk = studio(model=ScriptedModel([plan(*commands, "StartFlow(credits)")]))
    talk.begin()
    turn = talk.say("Yes, use it. Keep the body short, I need no post, and how many credits do I have?")
    assert (len(texts(world)), world.composed[-1][:2], talk.card.title) == (1, ("short", None), "Body")
    assert "nine credits" in turn.text and talk.press(0).text == "Send it?"


def test_a_yes_that_does_not_count_is_named_beside_the_rest(talk, world):
    talk.begin()
    turn = talk.say("use it, and drop the post")
    assert said(turn)[:2] == ["utter_card_not_used", "utter_card_dropped"] and not texts(world)


def test_with_a_model_a_message_that_names_another_card_is_the_models(studio):
    model = ScriptedModel([plan("ReopenCard(Subject)", "RegenerateCard(null)")])
    talk = studio(model=model)
    talk.begin()
    talk.press(0)
    assert talk.say("rewrite the subject").cards[-1].title == "Subject"
    assert 'Card "Subject": accepted' in model.calls[0].prompt


def test_cancelling_hand_written_work_asks_first(talk, world):
    talk.begin()
    talk.say("change it to: Hive news")
    assert said(talk.say("cancel")) == ["utter_ask_cancel_confirmed"]
    assert talk.say("never mind").flow == "newsletter"
    assert talk.say("no").cards[-1].content == "Hive news"


@pytest.mark.parametrize("answer", ["yes", "cancel", "yes, cancel it"])
def test_a_cancellation_is_confirmed_by_a_yes_or_by_insisting(at_body, world, answer):
    at_body.say("cancel")
    assert at_body.say(answer).flow is None and not world.live


def test_cancelling_a_card_that_nobody_has_touched_does_not_ask(talk):
    talk.begin()
    assert talk.say("cancel").flow is None


def test_a_card_remade_after_a_correction_starts_from_the_accepted_text(at_body, world):
    at_body.say("make it about wasps", "SetSlot(topic, wasps)")
    assert world.composed[-1][1] == "Hive news" and at_body.card.versions[1] == "Hive news"


def test_a_correction_keeps_the_hand_written_card_that_waits(at_body):
    at_body.say("change it to: Dear all")
    assert at_body.say("make it 3 pages", "SetSlot(pages, 3)").cards[-1].content == "Dear all"


def test_a_card_on_an_abandoned_branch_is_undone(studio, world):
    long = [card("Contents", undo="remove", next="last")]
    fork = {"noop": True, "next": [{"if": "slots.pages > 1", "then": long}, {"else": "last"}]}
    talk = studio(keys=with_steps(fork, card("Body", undo="remove", id="last"), card("Post")))
    talk.begin()
    talk.press(0)
    talk.press(0)
    contents, body = texts(world)
    turn = talk.say("just 1 page", "SetSlot(pages, 1)")
    assert (texts(world), world.done("remove"), talk.card.title) == ([body], [contents], "Post")
    assert "utter_card_abandoned" in said(turn)


def test_a_yes_that_is_sent_again_does_not_accept_the_next_card(world):
    with Assistant(STUDIO, tools=world.tools()).open() as desk:
        session = desk.session()
        for message in ("/StartFlow(newsletter)", "bees", "2", "use it"):
            session.send(message)
        turn = session.send("use it")
        assert (said(turn)[0], turn.cards[-1].title, len(texts(world))) == ("utter_yes_too_early", "Body", 1)
        assert session.send("use it", last_turn=turn.number).cards[-1].title == "Post"


def test_the_tool_is_told_what_was_corrected(studio):
    @tool(read_only=True)
    def amend(topic, previous=None, changes=None):
        return previous.replace(*changes["topic"]) if changes else topic

    talk = studio(keys=with_steps(card("Subject", undo="remove") | {"review": "amend"}), tools=[amend])
    talk.begin()
    talk.say("change it to: Why bees matter")
    assert talk.say("about wasps", "SetSlot(topic, wasps)").cards[-1].content == "Why wasps matter"


@pytest.mark.parametrize(
    ("message", "waits"), [("/SetSlot(topic, wasps)", "Subject on wasps"), ("drop the subject", "Body")]
)
def test_cards_that_were_stored_without_versions_go_on(world, message, waits):
    with Assistant(STUDIO, tools=world.tools()).open() as desk:
        session = desk.session()
        for earlier in ("/StartFlow(newsletter)", "bees", "2", "use it"):
            session.send(earlier)
        state = session.state()
        frame = state["stack"][0]
        (subject,), body = frame.pop("cards"), frame["review"]
        stood = {"inputs": subject["args"], "applied": True, "undo": subject["undo"]}
        frame["settled"] = {".".join(subject["place"][0]): stood}
        frame["review"] = {
            "card": {key: body["card"][key] for key in ("id", "title", "content")},
            "args": body["args"],
        }
        old = desk.restore(session.export(), id="old", state=state)
        assert old.send("try again").cards[-1].versions[0] == body["card"]["content"]
        assert old.send("undo").cards[-1].content == body["card"]["content"]
        assert "Subject" in old.send("cancel").text and old.send("no").cards[-1].title == "Body"
        assert old.send(message).cards[-1].content.startswith(waits)
        assert texts(world) == []
