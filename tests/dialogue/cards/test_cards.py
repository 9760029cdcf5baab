import pytest

from cuecard.testing import ScriptedModel, plan


def test_nothing_is_applied_before_acceptance(talk, world):
    talk.begin()
    first = talk.card
    assert (first.title, first.deadline, world.done("place")) == ("Subject", None, [])
    turn = talk.say("looks good")
    assert world.done("place") == [first.content] == [turn.slots["subject"]]
    assert [(card.title, card.status) for card in turn.cards] == [
        ("Subject", "accepted"),
        ("Body", "pending"),
    ]


def test_regenerating_passes_the_instruction_and_the_last_version(talk, world):
    talk.begin()
    first = talk.card
    talk.say("try again, with a pun")
    assert world.composed[-1][:2] == ("with a pun", first.content)
    assert talk.card.id != first.id and not world.done("place")


@pytest.mark.parametrize("words", ["change it to: Hive news", "change the subject to Hive news"])
def test_an_edit_still_has_to_be_accepted(talk, world, words):
    talk.begin()
    talk.say(words)
    assert (talk.card.content, world.done("place")) == ("Hive news", [])
    talk.say("use it")
    assert world.done("place") == ["Hive news"]


def test_an_edit_must_be_in_the_customers_words(talk):
    talk.begin()
    before = talk.card.content
    assert talk.say("something about honey", "EditCard(Sweet deals inside)").refused
    assert talk.card.content == before


def test_skipping_applies_nothing(talk, world):
    talk.begin()
    turn = talk.say("skip this step")
    assert (turn.cards[0].status, talk.card.title, world.done("place")) == ("skipped", "Body", [])
    assert "subject" not in turn.slots


@pytest.mark.parametrize("index", [0, 1, 2])
def test_a_button_pressed_twice_does_nothing_the_second_time(talk, world, index):
    payload = talk.begin(review="auto").buttons[index].payload
    talk.say(payload)
    waiting, log = talk.card, list(world.log)
    turn = talk.say(payload)
    assert (talk.card, world.log, turn.replies[0].response) == (waiting, log, "utter_button_out_of_date")


def test_the_last_cards_button_does_not_answer_the_confirmation(talk, world):
    talk.begin()
    talk.press(0)
    payload = talk.press(0).buttons[0].payload
    talk.say(payload)
    assert talk.say(payload).replies[-1].text == "Send it?"
    assert not world.done("mail")


def test_a_model_cannot_accept_for_the_customer(studio, world):
    talk = studio(model=ScriptedModel(lambda call: plan("AcceptCard()", "ReviewMode(auto)")))
    talk.begin()
    assert talk.say("fine if you mention the discount").reader == "model"
    assert not world.done("place") and talk.card.deadline is None


def test_a_refused_card_stays_for_another_try(talk, world):
    talk.begin(review="auto")
    talk.say("edit: forbidden fruit")
    assert "Not that word." in talk.tick(5).text
    assert talk.card.deadline is None and not world.done("place")


def test_a_failed_regeneration_keeps_the_card_and_what_was_accepted(talk, world):
    talk.begin()
    talk.press(0)
    waiting = talk.card
    world.broken.add("compose")
    assert talk.press(1).errors
    assert talk.card == waiting and len(world.live) == 2


def test_a_card_is_accepted_by_the_tick_after_its_deadline(talk, world):
    talk.begin(review="auto")
    assert talk.card.deadline == "2031-03-04T09:00:05+00:00"
    assert not talk.tick(4, review="auto").replies and not world.done("place")
    assert talk.tick(1, review="auto").cards[0].status == "accepted"
    assert len(world.done("place")) == 1


def test_the_mode_can_be_switched_while_a_card_waits(talk, world):
    talk.begin()
    talk.say("switch to auto mode")
    assert talk.card.deadline
    talk.say(None, review="manual")
    talk.tick(60)
    assert talk.card.deadline is None and not world.done("place")


def test_auto_mode_stops_at_a_card_with_no_undo_and_at_a_confirmation(talk, world):
    talk.begin(review="auto")
    for _ in range(4):
        talk.tick(60)
    talk.say("check my credits")
    assert (talk.card.title, talk.card.deadline, len(world.done("place"))) == ("Post", None, 2)
    talk.press(0)
    talk.tick(60)
    talk.say("check my credits")
    assert not world.done("mail")


@pytest.mark.parametrize(
    ("language", "message"),
    [("en", m) for m in ("thanks", "next", "how many credits do I have?", "great, check my credits")]
    + [("zh", m) for m in ("谢谢", "下一步", "继续", "查一下我的积分")],
)
def test_in_auto_mode_a_message_that_moves_on_accepts(studio, world, language, message):
    talk = studio(language)
    talk.begin(review="auto")
    talk.say(message)
    assert len(world.done("place")) == 1 and talk.card.title == "Body"


OBJECTIONS = {
    "en": """
        |no|nope|no thanks|not this one|I don't like it|I don’t want to use this|too long|meh|wait|stop
        |hold on|hmm|that's awful|way off|why so dull?|can it be shorter?|is there a better one?
        |needs more punch|boring|👎|ok but shorter|yes, if you fix the typo|not great|I'd rather not
        |let me think|I can't accept that|next one|our readers are children|who would open that?
        |never use this|absolutely not|thanks but no|not yet|use it?|wrong topic, check my credits|nice try
        |you misspelled bees|sounds like spam|use this 👎|good grief
        |ok...|could be better
    """,
    "zh": """
        |不行|不好|不要|别用这个|不要采用|先别|等等|停|太长了|有点土|不太满意|不喜欢
        |还差点意思|一般般|能短一点吗|呃|这写的什么啊|有没有别的|好是好，就是太长
        |可以，但是要加上蜂蜜|我再想想|我再看看|写得跟广告一样|重点跑偏了|就这？|谢谢，不用了
        |不能接受|难看|没感觉|下一个|错别字|不对，查一下我的积分|客户看了会笑话|暂不采用|好个鬼
        |拉倒吧
        |可以再好一点|嗯……|能用吗
    """,
}


@pytest.mark.parametrize("language", OBJECTIONS)
@pytest.mark.parametrize("misread", [(), ("ChitChat()",), ("AcceptCard()",)])
def test_an_objection_is_never_taken_as_acceptance(studio, world, language, misread):
    # A model that misreads an objection as a yes is stopped every time only by `consent: plain`.
    plain = (lambda _: {"consent": "plain", "language": language}) if "AcceptCard()" in misread else None
    talk, taken = studio(language, plain), []
    for objection in map(str.strip, OBJECTIONS[language].split("|")[1:]):
        world.reset()
        talk.anew().begin(review="auto")
        objected_to = talk.card.content
        talk.say(objection, *misread)
        talk.tick(60)
        if objected_to in world.done("place"):
            taken.append(objection)
    assert not taken


@pytest.mark.parametrize("message", ["too long", "", "x" * 9000])
def test_a_stopped_countdown_does_not_start_again(talk, world, message):
    talk.begin(review="auto")
    talk.say(message)
    talk.say("check my credits")
    talk.tick(60)
    assert talk.card.deadline is None and not world.done("place")


def test_cancelling_discards_the_card_and_undoes_in_reverse_after_a_restart(studio, world, tmp_path):
    talk = studio(saver=tmp_path / "sessions.db")
    talk.begin()
    talk.press(0)
    talk.press(0)
    subject, body = world.done("place")
    assert "Subject and Body" in talk.say("cancel").text and len(world.live) == 3
    turn = studio(saver=tmp_path / "sessions.db").say("yes")
    assert world.log[3:] == [("remove", body), ("remove", subject), ("release", "slot")]
    assert [card.status for card in turn.cards] == ["discarded"] * 3 and not world.live


def test_an_undo_that_fails_is_reported_and_the_others_still_run(talk, world):
    talk.begin()
    talk.press(0)
    world.broken.add("remove")
    talk.say("cancel")
    turn = talk.say("yes")
    assert "couldn't undo everything" in turn.text and turn.flags
    assert world.done("release") == ["slot"]


def test_a_correction_takes_back_the_cards_made_from_the_old_value(talk, world):
    talk.begin()
    talk.press(0)
    talk.say("make it about wasps", "SetSlot(topic, wasps)")
    assert talk.card.content.startswith("Subject on wasps")
    assert "subject" not in talk.press(2).slots
    assert list(world.live.values()) == ["slot"] and world.done("reserve") == ["slot"]


def test_a_correction_leaves_alone_the_cards_that_did_not_use_the_value(talk, world):
    talk.begin()
    talk.press(0)
    talk.say("make it 3 pages", "SetSlot(pages, 3)")
    assert (talk.card.title, len(world.done("place")), world.done("remove")) == ("Body", 1, [])


def test_a_card_with_no_undo_fixes_the_values_that_it_used(talk, world):
    talk.begin()
    for _ in range(3):
        talk.press(0)
    assert "already gone through" in talk.say("make it about wasps", "SetSlot(topic, wasps)").text
    assert len(world.live) == 4


def test_the_checklist_is_streamed_with_a_note_for_each_step(talk):
    talk.begin()
    turn = talk.press(2)
    assert [(task.title, task.status, task.note) for task in turn.checklist] == [
        ("Topic", "done", "bees"),
        ("Length", "done", "2 pages"),
        ("Slot", "done", "no. 1"),
        ("Subject", "done", "skipped"),
        ("Body", "doing", "The main text"),
        ("Post", "todo", ""),
    ]
    streamed = [event["tasks"] for event in talk.events if event["type"] == "checklist"]
    assert streamed[-1] == [task.model_dump() for task in turn.checklist]
    talk.say("cancel")
    assert [event["tasks"] for event in talk.events if event["type"] == "checklist"] == [[]]


def test_the_checklist_follows_calls_and_drops_a_branch_not_taken(studio):
    def keys(base):
        long = [{"collect": "subject", "title": "Contents", "next": "last"}]
        steps = [
            {"call": "ask", "next": [{"if": "slots.pages > 5", "then": long}, {"else": "last"}]},
            {"id": "last", "collect": "topic", "title": "Topic"},
        ]
        ask = {"description": "Ask.", "if": False, "steps": [{"collect": "pages", "title": "Length"}]}
        flows = {"newsletter": {"description": "Write.", "steps": steps}, "ask": ask}
        return {"flows": flows, "responses": base["responses"] | {"utter_ask_subject": "Which?"}}

    talk = studio(keys=keys)
    assert [task.title for task in talk.say("/StartFlow(newsletter)").checklist] == [
        "Length",
        "Contents",
        "Topic",
    ]
    assert [task.title for task in talk.say("2").checklist] == ["Length", "Topic"]
