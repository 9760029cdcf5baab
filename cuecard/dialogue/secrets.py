"""The secrets that a customer types, whether or not they were asked for."""

from typing import Any

from cuecard.core.buttons import marks_in
from cuecard.core.codec import plain
from cuecard.core.masking import Masker, label_of, labelled, mask, spellings, unlabelled
from cuecard.core.observation import MASK
from cuecard.core.session import Frame, Said
from cuecard.definition.flows import Collect
from cuecard.dialogue.bare_codes import codes_with_request, lone_code, was_shown
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.held_secrets import hold_secrets
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.language.secrets.cues import SHORTEST_CODE, has_public_label, is_amount
from cuecard.language.secrets.finder import MAYBE, codes_in, shape_of

GIVEN = "secret"
"""The kind of a value for a sensitive slot or field."""
NAMED = "private"
"""The kind of one that the model has named."""
MOST_SHAPES = 8
COUNTRY_CODE = len("+353")
LONGEST_SECRET = 300
MOST_NAMED, SHORTEST_NAMED = 8, 3


def note_typed_secrets(dialogue: Dialogue) -> None:
    """Run before anything else reads the message."""
    turn, session = dialogue.turn, dialogue.session
    limit = dialogue.definition.limits.message_characters
    message, context = turn.message or "", dialogue.context
    finder, question = dialogue.resources.secret_finder, _last_question(dialogue)
    # What lies past the limit is dropped unread, unless the message is only stored.
    is_cut = not (session.paused or context.event or context.human_reply is not None or marks_in(message))
    for text in filter(None, (message[: limit + LONGEST_SECRET] if is_cut else message, context.human_reply)):
        for kind, secret, start in finder.find(text, session.secret_shapes, question):
            if kind == MAYBE and was_shown(dialogue, secret):
                continue
            turn.secrets.append(labelled(kind, secret))
            if start < limit < start + len(secret):
                turn.secrets.append(labelled(kind, text[start:limit] + "…"))
    _note_codes(dialogue, lone_code(dialogue))


def note_named_secrets(dialogue: Dialogue, named: list[str]) -> None:
    """A bad model must not blank out a conversation.

    So where nothing else speaks for it, the model's word hides a single word, in this turn, unless a slot
    takes it.
    """
    message, secrets = dialogue.turn.message or "", dialogue.turn.secrets
    said = "\n".join([*(earlier.text for earlier in dialogue.session.history), message])
    for text in named[:MOST_NAMED]:
        start = message.find(text) if len(text) >= SHORTEST_NAMED else -1
        if start < 0 or is_amount(message, start, start + len(text)) or was_shown(dialogue, text):
            continue
        if any(map(str.isdigit, text)) or dialogue.resources.secret_finder.speaks_of_one(said):
            secrets[:] = [secret for secret in secrets if secret != labelled(MAYBE, text)]
            _note_codes(dialogue, [text], NAMED)
        elif text.isascii() and " " not in text:
            _note_codes(dialogue, [text])


def _last_question(dialogue: Dialogue) -> str:
    """What the customer was last told, by a person or by the assistant."""
    history = dialogue.session.history
    return history[-1].text if history and history[-1].speaker != "customer" else ""


def _note_codes(dialogue: Dialogue, codes: list[str], kind: str = MAYBE) -> None:
    secrets = dialogue.turn.secrets
    known = {unlabelled(secret) for secret in secrets if label_of(secret)}
    secrets += [labelled(kind, code) for code in codes if code not in known]


def note_sensitive_answer(dialogue: Dialogue, frame: Frame | None = None) -> None:
    """Whatever answers a sensitive question is sensitive, even if it was cut short or is not valid."""
    message, secrets = dialogue.turn.message, dialogue.turn.secrets
    if not (message and _asked_for_secret(dialogue, frame or dialogue.active)):
        return
    secrets.append(message)
    _note_codes(dialogue, codes_in(message))


def settle_secrets(dialogue: Dialogue) -> None:
    """Run once the message has been acted on, when it is known what its values were for."""
    _note_codes(dialogue, codes_with_request(dialogue))
    if dialogue.turn.secrets:
        _settle(dialogue)
    hold_secrets(dialogue, spent=list(spellings(_sensitive_values(dialogue))))


def known_secrets(secrets: list[str]) -> list[str]:
    """Those that the customer typed, and that are sure enough and long enough to mask in earlier turns."""
    typed = (secret for secret in secrets if label_of(secret) not in (None, MAYBE))
    return [secret for secret in typed if len(unlabelled(secret)) >= SHORTEST_CODE]


def _sensitive_values(dialogue: Dialogue) -> list[Any]:
    filled = (event for event in dialogue.turn.events if event.kind == "slot_set")
    return [event.value for event in filled if event.name in dialogue.resources.sensitive]


def _settle(dialogue: Dialogue) -> None:
    turn, session = dialogue.turn, dialogue.session
    given = _given(dialogue)
    turn.secrets[:] = [secret for secret in turn.secrets if not _is_ordinary(dialogue, secret)]
    turn.secrets += [labelled(GIVEN, value) for value in given]
    typed = [secret for secret in turn.secrets if label_of(secret)]
    # A code in an answer to a sensitive question counts even if the answer was not taken.
    kinds = (GIVEN, "code", "password", *([MAYBE] if turn.message in turn.secrets else []))
    codes = [unlabelled(secret) for secret in typed if label_of(secret) in kinds]
    shapes = [shape_of(code) for code in codes if code.rstrip("!") in codes_in(code)]
    session.secret_shapes = list(dict.fromkeys([*session.secret_shapes, *shapes]))[-MOST_SHAPES:]
    if known := known_secrets(typed):
        session.history = _without(known, session.history)
        for frame in session.stack:
            if frame.interview:
                frame.interview.transcript = _without(known, frame.interview.transcript)
    if session.ended:
        # A follow-up asks for it again, as it does for a sensitive slot.
        session.ended.slots = {
            slot: value if mask(plain(value), typed) == plain(value) else None
            for slot, value in session.ended.slots.items()
        }


def _asked_for_secret(dialogue: Dialogue, frame: Frame | None) -> bool:
    """An apology for an overlong message may lie on top of the flow that asked."""
    if frame and frame.interview:
        return InterviewRun.of(dialogue, frame.interview).sensitive(frame.interview.asked or "")
    node = dialogue.node(frame) if frame and frame.phase == "asked" and dialogue.resources.sensitive else None
    return bool(node and isinstance(node.step, Collect) and node.step.collect in dialogue.resources.sensitive)


def _given(dialogue: Dialogue) -> list[str]:
    """What this message gave for sensitive slots and fields, as far as it could be recognised elsewhere."""
    turn, slots = dialogue.turn, dialogue.definition.slots
    texts = [
        event.value
        for event in turn.events
        if event.kind == "slot_set" and event.name in dialogue.resources.sensitive
        if slots[event.name].type in ("text", "pattern")
    ]
    codes = [secret for secret in turn.secrets if not label_of(secret) and secret in codes_in(secret)]
    masker = Masker(text for text in (*spellings(texts), *codes) if len(text) >= SHORTEST_CODE)
    masker.hide(turn.message)
    return masker.found()


def _is_ordinary(dialogue: Dialogue, secret: str) -> bool:
    """Whether a number that only looked like a secret has turned out to be an amount or an order's."""
    kind, turn = label_of(secret), dialogue.turn
    if kind not in (MAYBE, NAMED, "card", "id"):
        return False
    taken = [(event.name, event.value) for event in turn.events if event.kind == "slot_set"]
    taken += [argument for call in turn.tool_calls for argument in call.args.items()]
    taken += dialogue.filled.items()
    forms = [frame.interview.artifact for frame in dialogue.session.stack if frame.interview]
    taken += [field for form in (*forms, dialogue.ended_artifact or {}) for field in form.items()]
    speaks_of_one, masker = dialogue.resources.secret_finder.speaks_of_one, Masker([secret])
    # The model could have named it, and made it a part of a value instead, as a postcode is of an address.
    may_be_part = kind == MAYBE and turn.reader == "model"
    takers = [
        (name, value)
        for name, value in taken
        if _is_whole_of(unlabelled(secret), masker, value)
        or (may_be_part and masker.holds(plain(value)) and not any(map(speaks_of_one, spellings(value))))
    ]
    if not takers or any(name in dialogue.resources.sensitive or speaks_of_one(name) for name, _ in takers):
        return False
    return kind == MAYBE or all(
        has_public_label(name, len(name)) or (kind == NAMED and not isinstance(value, str))
        for name, value in takers
    )


def _is_whole_of(secret: str, masker: Masker, value: Any) -> bool:
    """A phone number is stored with its country's code."""
    return any(
        text == secret
        or (
            text.startswith("+") and masker.holds(text) and len(masker.hide(text)) <= COUNTRY_CODE + len(MASK)
        )
        for text in spellings(value)
    )


def _without(values: list[str], history: list[Said]) -> list[Said]:
    """The customer may have typed a value before it was asked for. What the assistant said stays."""
    masker = Masker(values)
    return [
        Said(speaker=said.speaker, text=masker.hide(said.text), at=said.at)
        if said.speaker == "customer"
        else said
        for said in history
    ]
