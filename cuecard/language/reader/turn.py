"""Puts together the commands for one message."""

from dataclasses import dataclass, replace

from cuecard.core.commands import (
    CancelFlow,
    ChitChat,
    Command,
    Reply,
    SearchAndReply,
    SetSlot,
    SkipQuestion,
    StartFlow,
)
from cuecard.language.reader import answers, choices
from cuecard.language.reader.consent import AGREEING
from cuecard.language.reader.message import tokens_of
from cuecard.language.reader.parts import Part, parts_of
from cuecard.language.reader.scene import Scene
from cuecard.language.reader.talk import ORDERS
from cuecard.language.reader.unclear import nearest
from cuecard.language.situation import Option


@dataclass(frozen=True)
class Reading:
    commands: list[Command]
    sure: bool
    """The whole message is accounted for, so a chat model need not be asked."""
    why: str


def read(scene: Scene) -> Reading:
    commands = _commands(scene)
    scene.doubt("nothing was understood", not commands)
    why = "; ".join(dict.fromkeys(scene.doubts)) or "every word is accounted for"
    return Reading(commands, not scene.doubts, why)


def _commands(scene: Scene) -> list[Command]:
    asked, text = scene.asked, scene.source.text.strip()
    forced = bool(asked and asked.step and asked.step.force_slot_filling)
    if asked and text and (asked.slot.verbatim or (forced and asked.slot.type in ("text", "any"))):
        return [SetSlot(asked.name, text)]
    if not scene.situation.confirming and (
        option := choices.by_label(scene.source, tokens_of(scene.clauses))
    ):
        return _chosen(scene, option)
    if not scene.content:
        return _talk(scene)
    if (chosen := _choice(scene)) is not None:
        return chosen
    if asked and asked.type == "text" and "code" in asked.roles and text.isdecimal():
        # Asked for a code, bare digits are that code, though another slot may take numbers.
        return [SetSlot(asked.name, text)]
    parts = [Part(None, scene.content)] if forced else parts_of(scene)
    if prose := answers.prose(scene, parts):
        return prose
    commands = [command for part in parts for command in _part(scene, part)]
    if len(commands) > 1 and all(isinstance(command, SearchAndReply) for command in commands):
        commands = commands[: scene.answer is not None]
    return _with_talk(scene, commands) or nearest(scene)


def _talk(scene: Scene) -> list[Command]:
    """A message that is nothing but yes, no, thanks and their like."""
    asked, acts, situation = scene.asked, scene.acts, scene.situation
    if asked and scene.wants_answer and scene.answer is not None and not acts & {"handoff", "repeat"}:
        return [SetSlot(asked.name, scene.answer)]
    if order := next((act for act in ORDERS if act in acts), None):
        return _order(scene, order)
    if not acts:
        return _choice(scene) or nearest(scene)
    if len(situation.offered) == 1 and scene.answer and not situation.confirming:
        scene.doubt("thanks may not accept the offer", "thanks" in acts and "yes" not in acts)
        return _chosen(scene, situation.offered[0])
    if situation.flow and "refusal" in acts and "yes" not in acts:
        scene.doubt("it is not said what is refused")
        return [CancelFlow()]
    if asked and "no" in acts and asked.step and asked.step.optional:
        return [SkipQuestion()]
    scene.doubt(
        "it does not answer the question", asked and (scene.wants_answer or acts - {"greeting", "thanks"})
    )
    scene.doubt(
        "it may accept an offer", situation.offered and acts & AGREEING and not acts & {"no", "goodbye"}
    )
    return [ChitChat()]


def _order(scene: Scene, order: str) -> list[Command]:
    situation = scene.situation
    words = [token for token in tokens_of(scene.clauses) if token.has(order)]
    if order == "cancel" and situation.confirming and all(word.stem in scene.form.verbs for word in words):
        scene.doubt("'cancel' may be a yes or a no")
        return []
    if order in ("handoff", "skip") or not situation.flow:
        # The author's own flow or answer for these words comes before the built-in one.
        subject = scene.subjects.of(scene.clauses)
        if subject and subject.sure and not subject.refused:
            return _part(scene, Part(subject, scene.clauses))
    if order == "cancel" and not situation.flow and scene.acts & {"no", "thanks", "goodbye"}:
        return [ChitChat()]
    scene.doubt(
        f"'{order}' may not be meant",
        len(scene.acts & {*ORDERS, "yes"}) > 1
        or (order == "skip" and scene.wants_answer)
        or "hedge" in scene.marks,
    )
    return [] if order == "skip" and not situation.asked else [ORDERS[order]]


def _choice(scene: Scene) -> list[Command] | None:
    """An offered option, named by its words, its position or its details. None if it is no choice."""
    asked, clauses, offered = scene.asked, scene.content or scene.clauses, scene.situation.offered
    if scene.wants_answer or not clauses or any(clause.asks for clause in clauses):
        return None
    tokens = tokens_of(clauses)
    if every := answers.every_value(scene, tokens):
        return every
    if not offered or scene.acts & ORDERS.keys() or (scene.answer is False and len(offered) == 1):
        return None
    numeric = bool(
        asked and (asked.type in ("int", "float", "time") or any(w[0].isdigit() for w in asked.choices if w))
    )
    if not (found := choices.choose(scene.source, tokens, scene.form, numeric=numeric)):
        return None
    options, whole = found
    # A flow that is named with its values, or a declared value among others, is read in the usual way.
    filling = scene.fill(clauses)
    declared = filling.commands and asked and asked.type != "text"
    if (declared and len(options) != 1) or (not whole and (filling.commands or scene.subjects.of(clauses))):
        return None
    scene.doubt("there is more than a choice", not whole)
    return _chosen(scene, options[0]) if len(options) == 1 else []


def _chosen(scene: Scene, option: Option) -> list[Command]:
    if not option.commands:
        # A button with no payload stands for its own words.
        reading = read(Scene(scene.knowledge, option.label, replace(scene.situation, offered=())))
        scene.doubt(reading.why, not reading.sure)
        return reading.commands
    flows = {command.flow for command in option.commands if isinstance(command, StartFlow)}
    return [] if flows & scene.situation.blocked else [*option.commands]


def _part(scene: Scene, part: Part) -> list[Command]:
    subject, situation = part.subject, scene.situation
    if not subject:
        return _question(scene, part) if part.asks else answers.values(scene, part.clauses)
    name = subject.topic.name
    if subject.refused:
        scene.doubt(f"{name} is refused")
        return [CancelFlow()] if name == situation.flow and scene.answer is None else []
    if subject.topic.kind == "answer":
        scene.doubt(f"{name} is only likely", not subject.sure)
        return [SearchAndReply(), Reply(name)]
    if name == situation.flow and not any(clause.has("another") for clause in part.clauses):
        if scene.answer or scene.fill(part.clauses).commands:
            return answers.values(scene, part.clauses)
        scene.doubt(f"{name} is already open")
    scene.doubt(f"{name} is only likely", not subject.sure)
    if name == situation.recent_flow and not scene.form.confirms:
        filling = scene.fill(part.clauses)
        if filling.commands and filling.clean:
            return filling.commands
    return scene.start(name, tokens_of(part.clauses))


def _question(scene: Scene, part: Part) -> list[Command]:
    """A question that no answer fits. If it is the whole message, `nearest` has more to offer."""
    scene.doubt("no answer fits the question")
    plain = all(
        token.carrier or token.has("asking", "inquiry", "how_to") for token in tokens_of(part.clauses)
    )
    beside = len(part.clauses) < len(scene.content) and not plain
    return [SearchAndReply()] if beside or (scene.wants_answer and scene.answer is not None) else []


def _with_talk(scene: Scene, commands: list[Command]) -> list[Command]:
    """Put the message's yes, no or cancel in front of what its other clauses ask for."""
    asked, situation = scene.asked, scene.situation
    first = next((at for at, command in enumerate(commands) if isinstance(command, StartFlow)), len(commands))
    own = [command for command in commands[:first] if not isinstance(command, SearchAndReply | Reply)]
    changes = [command for command in own if not scene.holds(command)]
    others = [command for at, command in enumerate(commands) if at >= first or command not in own]
    # "I changed my mind" cancels only when it stands alone.
    mere = any(clause.acts and clause.has("change") and clause.has("cancel") for clause in scene.clauses)
    orders = scene.acts & ORDERS.keys() - (
        {"cancel"} if mere or (situation.confirming and scene.answer) else set()
    )
    scene.doubt("it asks for several things", orders)
    if "handoff" in orders:
        return [*changes, ORDERS["handoff"]]
    if "cancel" in orders and situation.flow and not changes:
        return [CancelFlow(), *others]
    if asked and scene.wants_answer and not (situation.confirming and changes):
        if scene.answer is not None:
            return [SetSlot(asked.name, scene.answer), *changes, *others]
        scene.doubt("it is neither a yes nor a no", own or scene.acts & {"yes", "no"})
    elif len(situation.offered) == 1 and "yes" in scene.acts:
        offer = _chosen(scene, situation.offered[0]) if scene.answer else []
        if not offer or offer[0] not in commands:
            scene.doubt("the yes may be to the offer")
            return [*offer, *commands]
    return commands
