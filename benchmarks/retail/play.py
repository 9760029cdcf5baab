"""One task on one side: a simulated customer talks, and the database and the replies are then judged."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import jinja2
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI

from benchmarks.retail.sides import MODEL_SECONDS, SIDES
from benchmarks.retail.store import Database, Store
from cuecard import Refusal
from cuecard.language.chat import BadAnswerError, read_object

MOST_TURNS = 25
GREETING = "Hello! How can I help you today?"
_CUSTOMER = jinja2.Template((Path(__file__).parent / "customer.jinja").read_text("utf-8"))


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str

    def chat(self, client: httpx.Client | None = None) -> BaseChatModel:
        options: dict[str, Any] = {"api_key": self.key, "timeout": MODEL_SECONDS, "use_responses_api": False}
        return ChatOpenAI(model=self.model, base_url=self.url, http_client=client, **options)


@dataclass
class Played:
    task: str
    passed: bool = False
    customer_turns: int = 0
    model_calls: int = 0
    prompt_characters: int = 0
    error: str | None = None
    chat: list[tuple[str, str]] = field(default_factory=list)

    def count(self, request: httpx.Request) -> None:
        """Both sides are counted here, from the very bytes that they send."""
        self.model_calls += 1
        self.prompt_characters += characters(json.loads(request.content))


def characters(body: dict[str, Any]) -> int:
    """All that the model must read: messages, tool calls, tool definitions and the answer's schema."""
    parts = [message.get(key) for message in body["messages"] for key in ("content", "tool_calls")]
    parts += [body.get("tools"), body.get("response_format")]
    texts = (
        p if isinstance(p, str) else json.dumps(p, ensure_ascii=False, separators=(",", ":"))
        for p in parts
        if p
    )
    return sum(map(len, texts))


def play(
    side: str, task: dict[str, Any], database: Database, policy: str, model: Endpoint, customer: Endpoint
) -> Played:
    played, store, speaker = (
        Played(task["id"], chat=[("assistant", GREETING)]),
        Store(database),
        customer.chat(),
    )
    try:
        with (
            httpx.Client(event_hooks={"request": [played.count]}) as client,
            SIDES[side](store, policy, model.chat(client)) as send,
        ):
            leaves = False
            while not leaves and played.customer_turns < MOST_TURNS:
                message, leaves = _next_message(speaker, task["instruction"], played.chat)
                if message:
                    played.customer_turns += 1
                    played.chat += [("customer", message), ("assistant", send(message))]
    except Exception as error:
        played.error = repr(error)
        print(f"{side}, {task['id']}: {played.error}", file=sys.stderr)
    said = " ".join(text for who, text in played.chat if who == "assistant").lower().replace(",", "")
    told = all(output.lower().replace(",", "") in said for output in task.get("outputs", ()))
    played.passed = not played.error and told and store.changes() == expected(task, database)[0]
    return played


def _next_message(speaker: BaseChatModel, instruction: str, chat: list[tuple[str, str]]) -> tuple[str, bool]:
    transcript = "\n\n".join(f"{'You' if who == 'customer' else 'Assistant'}: {text}" for who, text in chat)
    text = speaker.invoke(
        [SystemMessage(_CUSTOMER.render(instruction=instruction)), HumanMessage(transcript)]
    ).text
    try:
        answer = read_object(text)
    except BadAnswerError:
        answer = {"message": text}
    message = str(answer.get("message") or "").strip()
    return message, answer.get("leaves") is True or not message


def expected(task: dict[str, Any], database: Database) -> tuple[dict[Any, Any], bool]:
    """The records as the task's actions leave them, and whether the policy allows every one of those."""
    store, is_sound = Store(database), True
    for action in task["actions"]:
        if not (write := store.writes.get(action["name"])):
            continue
        args = dict(action["kwargs"])
        # An item that is "swapped" for itself stays as it is, and the policy has no such swap.
        pairs = list(zip(args.get("item_ids", ()), args.get("new_item_ids", ()), strict=False))
        if len(real := [(old, new) for old, new in pairs if old != new]) < len(pairs):
            is_sound = False
            args |= {"item_ids": [old for old, _ in real], "new_item_ids": [new for _, new in real]}
        try:
            write(**args)
        except Refusal:
            is_sound = False
    return store.changes(), is_sound
