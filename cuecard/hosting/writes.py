"""Consent, preconditions and the journal for an agent's writes. What they need is kept in its messages."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.runtime import Runtime

from cuecard.core.bridge import is_blocking, run_io, run_sync
from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import decode, encode, plain
from cuecard.core.context import Context
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.desk.desk import LoadedAssistant
from cuecard.dialogue.proposals.confirmation import Call, describe, wording_of
from cuecard.dialogue.proposals.view import reason_of, viewer
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import GraphSettings, TurnCache, TurnRuntime
from cuecard.language.reader.consent import ConsentVerdict
from cuecard.language.situation import Situation
from cuecard.planning.prompts import fragment
from cuecard.tools.proposals.checking import CallChecker

ASKED = "cuecard_asked"
"""In a confirmation's metadata: its `calls`, each with its journal `key`, and when and to whom it was put."""
ALLOWED = "cuecard_allowed"
"""In a message with tool calls: the journal key of each write that may run, by the call's id."""
REFUSED = "cuecard_refused"
"""Beside that, why each other write may not."""
FOLLOWING = "cuecard_following"
"""The agreed calls that come after this message's one."""


class HostWrites:
    """One step of an agent, seen by an assistant that declares some of its tools as writes."""

    def __init__(
        self, assistant: LoadedAssistant, messages: Sequence[BaseMessage], session: SessionState, host: Any
    ) -> None:
        runtime: Runtime[Any] = host
        cache = TurnCache(assistant.resources, Context.of(runtime.context))
        said = _unanswered(messages)
        state: Any = {"session": session.dump(), "record_so_far": Turn(message=said).dump()}
        self._turn = LiveTurn(state, TurnRuntime(GraphSettings(assistant), cache, store=runtime.store))
        self._messages, self._tools = messages, assistant.resources.tools

    def _is_write(self, name: str) -> bool:
        return name in self._tools and not self._tools[name].settings.read_only

    async def without_the_model(self) -> AIMessage | None:
        """The next call that the customer has agreed to, after a plain yes or after the call before it."""
        *_, before, last = [None, None, *self._messages]
        if isinstance(last, ToolMessage) and last.status == "success" and isinstance(before, AIMessage):
            following = decode(before.response_metadata.get(FOLLOWING))
            return _issue(following) if following else None
        if isinstance(last, HumanMessage) and (calls := self._asked()) and (await self._verdict()).plain:
            return await self._agreed(calls)
        return None

    async def screened(self, answer: AIMessage) -> AIMessage:
        """The agent's calls with leave to run or a reason why not, or else a confirmation in their place."""
        writes = [call for call in answer.tool_calls if self._is_write(call["name"])]
        if not any(self._tools[call["name"]].settings.needs_consent for call in writes):
            keys = {call["id"]: f"{uuid4().hex}/0" for call in writes}
            return _marked(answer, ALLOWED, keys) if keys else answer
        if len(writes) < len(answer.tool_calls):
            return _marked(answer, REFUSED, {call["id"]: _told("alone") for call in writes})
        parts = await self._check([{"tool": call["name"], "args": call["args"]} for call in writes])
        if any(part.status != "done" for part in parts):
            reasons = [_told("refused", part.error) if part.error else _told("others") for part in parts]
            return _marked(answer, REFUSED, {c["id"]: why for c, why in zip(writes, reasons, strict=True)})
        calls = [{"tool": call["name"], **part.data} for call, part in zip(writes, parts, strict=True)]
        if (asked := _among(calls, self._asked())) and await self._is_understood_yes():
            return await self._agreed(asked)
        return self._confirmation(calls)

    async def run(self, call: ToolCall, make: Callable[[dict[str, Any]], Awaitable[Any]]) -> tuple[str, str]:
        """Make a write through the journal, if it may run. Gives its status, and what to tell the model."""
        asking = next((m for m in reversed(self._messages) if isinstance(m, AIMessage)), AIMessage(""))
        key = asking.response_metadata.get(ALLOWED, {}).get(call["id"])
        if key is None:
            return "refused", asking.response_metadata.get(REFUSED, {}).get(call["id"]) or _told("alone")
        tool = copy(self._tools[call["name"]])
        # The agent's own handler makes the call, so that its other middleware and injected arguments apply.
        vars(tool)["bound"] = lambda args, context: _in_callers_style(partial(make, plain(args)))
        request = Request(tool.name, call["args"], tool.name, 0, "proposal", key)
        outcome = await self._turn.caller().call(tool, request)
        status = "failed" if outcome.rejected else outcome.status
        if status == "done":
            return status, _told("replayed", plain(outcome.data))
        return status, _told(status, reason_of(self._turn.dialogue, outcome))

    def apology(self, cause: str) -> Turn:
        """A turn in place of an answer that cannot be used. It asks for no write to be made again."""
        since = self._messages[_start_of_reply(self._messages) :]
        # A write that was refused has no metadata, and one of unknown outcome has the status of an error.
        made = {
            m.status
            for m in since
            if isinstance(m, ToolMessage) and self._is_write(m.name or "") and m.response_metadata
        }
        response = "utter_error_after_write" if made else "utter_internal_error_rasa"
        reply = self._turn.dialogue.render("utter_outcome_unknown" if "error" in made else response)
        message = self._turn.dialogue.resources.secret_finder.masked(self._turn.message)
        return Turn(message=message, replies=[reply], errors=[cause])

    def _asked(self) -> list[Call]:
        """The calls of the confirmation that the customer's latest words answer, if it is still good."""
        before = [*self._messages[: _start_of_reply(self._messages)]][-1:]
        asked = decode(before[0].response_metadata.get(ASKED)) if before else None
        limit, now = self._turn.definition.limits.consent_seconds, self._turn.dialogue.now
        if (
            not asked
            or asked["customer"] != viewer(self._turn.dialogue)
            or (now - asked["at"]).total_seconds() > limit
        ):
            return []
        return list(asked["calls"]) if all(self._is_write(call["tool"]) for call in asked["calls"]) else []

    async def _verdict(self) -> ConsentVerdict:
        dialogue, question = self._turn.dialogue, self._messages[_start_of_reply(self._messages) - 1].text
        now = Situation(dialogue.now, dialogue.locale, asked="call_confirmed", said=question, confirming=True)
        if len(self._turn.message) > dialogue.definition.limits.message_characters:
            return ConsentVerdict(veto="it is too long to read")
        return await run_io(partial(self._turn.resources.reader.consent, self._turn.message, now))

    async def _is_understood_yes(self) -> bool:
        """An agent that makes the very calls that were shown has read a yes. A veto still stops them."""
        verdict = await self._verdict()
        return verdict.plain or (not verdict.veto and self._turn.definition.consent != "plain")

    async def _agreed(self, calls: list[Call]) -> AIMessage:
        """Ask again if what the question showed has changed. A call that is refused is told as it runs."""
        dialogue = self._turn.dialogue
        parts = await self._check(calls, unless_begun=calls[0]["key"])
        now = [call | part.data for call, part in zip(calls, parts, strict=False) if part.status == "done"]
        if len(now) == len(calls) and [describe(dialogue, call) for call in now] != [
            c["line"] for c in calls
        ]:
            return self._confirmation(now, dialogue.render("utter_values_changed").text)
        return _issue(calls)

    async def _check(self, calls: Sequence[Mapping[str, Any]], **more: Any) -> list[Outcome]:
        listed = [{"tool": call["tool"], "args": call["args"], "trusted": True} for call in calls]
        request = Request("check", {"calls": listed, **more}, "check", 0, "check")
        return (await CallChecker(self._turn.caller()).answer(request)).parts

    def _confirmation(self, calls: list[Call], *before: str) -> AIMessage:
        dialogue, name = self._turn.dialogue, uuid4().hex
        wording = wording_of(dialogue, calls)
        kept = [
            {"tool": call["tool"], "args": call["args"], "line": line, "key": f"{name}/{number}"}
            for number, (call, line) in enumerate(zip(calls, wording["lines"], strict=True))
        ]
        text = "\n".join([*before, dialogue.render("utter_confirm_calls", None, context=wording).text])
        return AIMessage(
            text,
            response_metadata={
                ASKED: encode({"calls": kept, "at": dialogue.now, "customer": viewer(dialogue)})
            },
        )


def _start_of_reply(messages: Sequence[BaseMessage]) -> int:
    """Where the customer's latest words begin. Several messages in a row are one reply."""
    start = max((at for at, message in enumerate(messages) if message.type == "human"), default=0)
    while start and messages[start - 1].type == "human":
        start -= 1
    return start


def _unanswered(messages: Sequence[BaseMessage]) -> str:
    return "\n".join(m.text for m in messages[_start_of_reply(messages) :] if m.type == "human")


def _among(calls: list[Call], asked: list[Call]) -> list[Call]:
    """The confirmation's entries for these calls, or none if one of them was not in it."""
    found = [
        next((a for a in asked if (a["tool"], a["args"]) == (c["tool"], c["args"])), None) for c in calls
    ]
    return [entry for entry in found if entry] if all(found) else []


def _issue(calls: list[Call]) -> AIMessage:
    """One call at a time, since an agent runs the calls of one message in no fixed order."""
    first, id = calls[0], f"call_{uuid4().hex[:24]}"
    metadata = {ALLOWED: {id: first["key"]}, FOLLOWING: encode(calls[1:])}
    call = {"name": first["tool"], "args": plain(first["args"]), "id": id}
    return AIMessage("", tool_calls=[call], response_metadata=metadata)


def _marked(answer: AIMessage, key: str, value: Any) -> AIMessage:
    return answer.model_copy(update={"response_metadata": {**answer.response_metadata, key: value}})


def _told(what: str, detail: Any = None) -> str:
    return fragment("host_write", what=what, detail=detail)


def _in_callers_style(make: Callable[[], Any]) -> Callable[[], Any]:
    return (lambda: run_sync(make())) if is_blocking() else make
