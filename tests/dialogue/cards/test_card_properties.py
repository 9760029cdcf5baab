"""Whatever is said, pressed or ticked, and whatever the model makes of it."""

from hypothesis import given, settings
from hypothesis import strategies as st

YES = ("yes", "use it")
MOVING_ON = ("thanks", "check my credits", "about wasps")
WORDS = (*YES, *MOVING_ON, "no", "too long", "try again", "skip", "cancel", "edit: Buzz", "")
COMMANDS = (
    "AcceptCard()", "AcceptCard(card-3)", "SetSlot(card_accepted, true)", "SetSlot(confirm, true)",
    "RegenerateCard()", "EditCard(wasps)", "SkipQuestion()", "CancelFlow()", "SetSlot(topic, wasps)",
    "StartFlow(credits)", "ChitChat()", "SearchAndReply()", "ReviewMode(auto)", "RepeatLastBotMessages()",
)  # fmt: skip
MOVES = st.one_of(
    st.tuples(st.just("say"), st.sampled_from(WORDS), st.lists(st.sampled_from(COMMANDS), max_size=3)),
    st.tuples(st.just("say"), st.sampled_from(YES), st.just([])),
    st.tuples(st.just("press"), st.integers(0, 8)),
    st.tuples(st.just("tick"), st.sampled_from([1, 5])),
    st.tuples(st.just("mode"), st.sampled_from(["auto", "manual"])),
)


@settings(max_examples=40)
@given(st.booleans(), st.lists(MOVES, min_size=4, max_size=14))
def test_cards_are_applied_once_with_acceptance_and_taken_back_on_cancel(talk, world, auto, moves):
    world.reset()
    payloads = [b.payload for b in talk.anew().begin(review="auto" if auto else "manual").buttons]
    accepted, lasting, completed = [], [], False
    for kind, what, *commands in moves:
        card, before = talk.card, len(world.done("place"))
        counting = bool(card and card.deadline)
        if kind == "say":
            turn, agreed = talk.say(what, *commands[0]), what in YES or (counting and what in MOVING_ON)
        elif kind == "press":
            payload = payloads[-1 - what % len(payloads)]
            turn, agreed = talk.say(payload), card and payload == f"/CardButton({card.id}, accept)"
        elif kind == "tick":
            turn, agreed = talk.tick(what), counting and card.deadline <= talk.now.isoformat()
        else:
            turn, agreed = talk.say(None, review=what), False
        payloads += [button.payload for button in turn.buttons if "Card" in button.payload]
        assert not turn.errors
        assert not (talk.card and talk.card.title == "Post" and talk.card.deadline)
        if placed := world.done("place")[before:]:
            assert agreed and placed == [card.content] and card.id not in accepted
            accepted.append(card.id)
            lasting += placed if card.title == "Post" else []
        completed |= any((e.kind, e.name) == ("flow_completed", "newsletter") for e in turn.events)
        if any(call.name == "mail" for call in turn.tool_calls):
            assert what in YES and card is None
    while talk.turn.flow:
        talk.say("/CancelFlow()")
    if not completed:
        assert sorted(world.live.values()) == lasting


GOING_BACK = (
    "AcceptCard()", "AcceptCard()", "AcceptCard()", "SkipQuestion()", "RegenerateCard()", "EditCard(Buzz)",
    "UndoCard()", "RestoreCard()", "ReopenCard(Subject)", "ReopenCard(Body)", "DropCard(Subject)",
    "DropCard(Body)", "SetSlot(topic, wasps)", "SetSlot(topic, ants)", "SetSlot(pages, 3)", "StartFlow(credits)",
)  # fmt: skip


@settings(max_examples=8)
@given(st.lists(st.sampled_from(GOING_BACK), min_size=5, max_size=14))
def test_however_one_goes_back_what_is_in_force_is_what_was_last_accepted(talk, world, commands):
    world.reset()
    talk.anew().begin()
    accepted = {}
    for command in (*commands, *["AcceptCard()"] * 4):
        turn = talk.say(f"/{command}")
        assert not turn.errors and turn.replies
        accepted |= {card.title: card for card in turn.cards if card.status in ("accepted", "skipped")}
    assert talk.card is None
    in_force = [card.content for card in accepted.values() if card.status == "accepted"]
    assert sorted(world.live.values()) == sorted(["slot", *in_force])
