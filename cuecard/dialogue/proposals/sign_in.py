"""Signing in: the request that needs it is held on the stack, under a frame that asks and tries."""

from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.commands import CallTool
from cuecard.core.masking import labelled, spellings
from cuecard.core.record import Refused
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.flows.frames import end, give_way
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.naming import wanted_label
from cuecard.dialogue.proposals.credentials import may_hold_credentials, read_credentials, says_only
from cuecard.dialogue.proposals.guided import is_guided
from cuecard.dialogue.proposals.view import as_called, due_reads
from cuecard.dialogue.secrets import GIVEN
from cuecard.language.wording import wordings

SIGN_IN = "pattern_sign_in"


def is_signed_out(dialogue: Dialogue) -> bool:
    return dialogue.definition.sign_in is not None and dialogue.profile["id"] is None


def signing_in(dialogue: Dialogue) -> Frame | None:
    """The sign-in that has the floor."""
    top = dialogue.top
    return top if top and top.flow == SIGN_IN and is_signed_out(dialogue) else None


def waits_for_sign_in(dialogue: Dialogue, frame: Frame) -> bool:
    """If a flow that is about to begin needs the identity, ask for that first."""
    if waits := is_signed_out(dialogue) and frame.flow in dialogue.resources.private_flows:
        hold(dialogue, frame)
    return waits


def hold(dialogue: Dialogue, frame: Frame) -> None:
    """Put a sign-in above `frame`. One that is under way moves there, with what it has been told."""
    open_one = next((other for other in dialogue.session.stack if other.flow == SIGN_IN), None)
    if open_one:
        dialogue.session.stack.remove(open_one)
        dialogue.session.stack.append(open_one)
    sign_in = open_one or dialogue.push(SIGN_IN)
    sign_in.context["held"] = [*sign_in.context.get("held", ()), frame.run]


def give_up(dialogue: Dialogue, frame: Frame) -> None:
    """End a sign-in, and all that waited for it."""
    dialogue.session.sign_in.given_up = True
    for run in (frame.run, *frame.context.get("held", ())):
        if held := dialogue.frame(run):
            end(dialogue, held, "cancelled", quietly=True)


def take_credentials(dialogue: Dialogue, frame: Frame, calls: list[CallTool]) -> None:
    """Queue the guesses that a reader found. A model may only copy them from the customer's words."""
    tracer, guesses, lacking = Tracer(dialogue, trusted=False), [], []
    for command in calls:
        signature = dialogue.resources.tools[command.tool]
        given = command.value if isinstance(command.value, dict) else {}
        args = {k: v for k, v in given.items() if k in signature.parameters and v not in (None, "")}
        _guard_secrets(dialogue, args)
        typed, _ = signature.check(args, dialogue.now)
        own = {name: value for name, value in typed.items() if tracer.evidence.supports(value)}
        missing = [name for name, required in signature.parameters.items() if required and name not in own]
        if missing or not own:
            lacking += [[_title(dialogue, command.tool, name) for name in missing]] if own else []
            why = f"the customer has given no valid {', '.join(missing) or 'value'}"
            dialogue.turn.refused.append(Refused(command=str(command), why=why))
        else:
            guesses.append({"tool": command.tool, "args": own})
            dialogue.turn.commands.append(str(command))
    dialogue.guesses = guesses
    frame.context |= {"lacking": min(lacking, key=len, default=[]), "read": dialogue.turn.number}


def _guard_secrets(dialogue: Dialogue, args: dict[str, Any]) -> None:
    secret = {word for words in wordings("adapter") for word in words.get("keys", {}).get("secret", ())}
    for name, value in args.items():
        dialogue.guard_secret(name, value)
        if any(f" {name.replace('_', ' ')}".endswith(f" {word}") for word in secret):
            dialogue.turn.secrets += [labelled(GIVEN, text) for text in spellings([value])]


def action_sign_in(dialogue: Dialogue, frame: Frame) -> Request | Open | None:
    """One move. The pattern comes back here while `context.waits`."""
    settings, context = dialogue.definition.sign_in, frame.context
    context["waits"] = False
    if settings is None or not any(map(dialogue.frame, context.get("held", ()))):
        return None
    if not is_signed_out(dialogue):
        return _go_on(dialogue, frame)
    if not settings.tools or dialogue.session.sign_in.failures >= settings.attempts:
        dialogue.say(dialogue.render("utter_sign_in_locked" if settings.tools else "utter_identity_needed"))
        give_up(dialogue, frame)
        return None
    context["waits"] = True
    if not (need := _next_guess(dialogue, frame) or _read_message(dialogue, frame)):
        _ask(dialogue, frame)
    return need


def _go_on(dialogue: Dialogue, frame: Frame) -> Request | Open | None:
    """Make the standing reads, and have the rest of the message read if it asked for more."""
    if calls := due_reads(dialogue):
        return Request("look_up", {"calls": calls}, "look_up", frame.run, "look_up")
    is_for_flows = not _holds_a_round(dialogue, frame)
    end(dialogue, frame, "completed", quietly=True)
    return Open("round") if frame.context.get("more") and is_for_flows and dialogue.can_ask_model else None


def _holds_a_round(dialogue: Dialogue, frame: Frame) -> bool:
    held = map(dialogue.frame, frame.context["held"])
    return any(other and other.flow == "pattern_proposal" and not is_guided(other) for other in held)


def _next_guess(dialogue: Dialogue, frame: Frame) -> Request | None:
    while dialogue.guesses:
        guess = dialogue.guesses.pop(0)
        if (text := as_called(guess)) not in dialogue.tried:
            dialogue.tried.append(text)
            return Request(guess["tool"], guess["args"], guess["tool"], frame.run, "sign_in")
    return None


def _read_message(dialogue: Dialogue, frame: Frame) -> Request | Open | None:
    """Code reads what it cannot get wrong, and the model the rest. Each does so once."""
    context, message, number = frame.context, dialogue.turn.message, dialogue.turn.number
    settings, asked = dialogue.definition.sign_in, bool(context.get("asked"))
    if not message or context.get("read") == number:
        return None
    calls = read_credentials(dialogue, asked=asked) if context.get("scanned") != number else []
    if calls and settings:
        context["scanned"], is_bare = number, says_only(message, calls[0])
        # An address in an opening request may be anyone's. After a policy's sign-in the model reads on.
        if (
            settings.first
            or (asked and (is_bare or dialogue.definition.policy))
            or not dialogue.can_ask_model
        ):
            _guard_secrets(dialogue, calls[0]["args"])
            dialogue.guesses, context["more"] = calls, not is_bare
            context |= {"read": number} if is_bare else {}
            return _next_guess(dialogue, frame)
    context["read"] = number
    return Open("sign in") if dialogue.can_ask_model and (asked or may_hold_credentials(dialogue)) else None


def _ask(dialogue: Dialogue, frame: Frame) -> None:
    context, settings = frame.context, dialogue.definition.sign_in
    assert settings
    if wrong := context.pop("wrong", None):
        dialogue.say(dialogue.render("utter_sign_in_failed", None, reason=wrong["reason"]))
    lacking = context.pop("lacking", None)
    if context.get("asked") and not (wrong or lacking or dialogue.turn.replies):
        dialogue.miss()
    if give_way(dialogue, frame):
        return
    tools = dialogue.resources.tools
    ways = [
        [_title(dialogue, tool, name) for name, required in tools[tool].parameters.items() if required]
        or [_title(dialogue, tool, name) for name in tools[tool].parameters]
        for tool in settings.tools
    ]
    name = "utter_sign_in_needs" if lacking else "utter_ask_sign_in"
    # The policy's model reads the answer too, so details that come with it save the customer a message.
    invites = not context.get("asked") and _holds_a_round(dialogue, frame)
    dialogue.say(dialogue.render(name, None, ways=ways, lacking=lacking, invites=invites))
    context["asked"] = dialogue.listening = True
    dialogue.asking = frame.run


def _title(dialogue: Dialogue, tool: str, argument: str) -> str:
    schema = dialogue.resources.tools[tool].schema()[argument]
    title, spoken = schema.get("title"), argument.replace("_", " ")
    return str(
        title if title and title.lower() != spoken.lower() else wanted_label(dialogue, argument, schema)
    )


def absorb_sign_in(dialogue: Dialogue, frame: Frame, outcome: Outcome) -> None:
    """A tool that fails costs a guess too, since many report an unknown customer by raising."""
    state, settings = dialogue.session.sign_in, dialogue.definition.sign_in
    if outcome.status == "done":
        state.customer, dialogue.guesses = outcome.values, []
        vars(dialogue).pop("std", None)
        return
    state.failures = settings.attempts if settings and outcome.values.get("locked") else state.failures + 1
    if settings and state.failures == settings.attempts:
        dialogue.turn.flags.append("Sign-in was locked after too many wrong guesses.")
    try:
        reasons = [reply.text or dialogue.render(reply.response or "").text for reply in outcome.replies]
    except RenderError:
        reasons = []
    frame.context["wrong"] = {"reason": " ".join(reasons)}
