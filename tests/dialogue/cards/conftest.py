"""A small newsletter studio, driven through the plain graph."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from cuecard import Assistant, Refusal, ToolContext, tool


def card(part, **keys):
    return {"review": "compose", "title": part, "apply": "place", "args": {"part": {"value": part}}, **keys}


IF_CONFIRMED = [{"if": "slots.confirm", "then": "go"}, {"else": "END"}]
STUDIO = {
    "name": "Studio",
    "slots": {
        "topic": {"type": "text", "description": "What the newsletter is about.", "remember": True},
        "pages": {"type": "int", "display": "{{ value }} pages", "remember": True},
        "subject": "text",
        "confirm": "bool",
    },
    "flows": {
        "newsletter": {
            "description": "Write and send a newsletter.",
            "examples": ["write a newsletter", "I want to send a newsletter"],
            "steps": [
                {"collect": "topic", "title": "Topic"},
                {"collect": "pages", "title": "Length"},
                {"action": "reserve", "undo": "release", "title": "Slot", "note": "no. {{ reserve.ticket }}"},
                card("Subject", into="subject", undo="remove"),
                card("Body", undo="remove", description="The main text"),
                card("Post"),
                {"collect": "confirm", "confirms": True, "next": IF_CONFIRMED},
                {"id": "go", "action": "mail"},
            ],
        },
        "credits": {
            "description": "Tell how many credits are left.",
            "examples": ["how many credits do I have", "check my credits", "查一下我的积分"],
            "steps": [{"action": "utter_credits"}],
        },
    },
    "responses": {
        "utter_ask_topic": "What is it about?",
        "utter_ask_pages": "How many pages?",
        "utter_ask_confirm": "Send it?",
        "utter_credits": {"template": "You are {{ std.familiarity }}, with nine credits."},
    },
}  # fmt: skip


class World:
    """What the tools have done. `live` holds what is applied now, and `broken` names tools that raise."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.live, self.log, self.broken, self.composed = {}, [], set(), []
        self.numbers = count(1)

    def tools(self):
        def did(name, what):
            if name in self.broken:
                raise RuntimeError("down")
            self.log.append((name, what))

        @tool(read_only=True)
        def compose(part, topic, context: ToolContext, instruction=None, previous=None):
            if "compose" in self.broken:
                raise RuntimeError("down")
            self.composed.append((instruction, previous, dict(context.preferences)))
            return f"{part} on {topic}, take {next(self.numbers)}"

        def place(part, content):
            if "forbidden" in content:
                raise Refusal("Not that word.")
            did("place", content)
            self.live[ticket := next(self.numbers)] = content
            return {"ticket": ticket}

        def remove(ticket):
            did("remove", self.live[ticket])
            del self.live[ticket]

        @tool(confirm=False)
        def reserve():
            did("reserve", "slot")
            self.live[ticket := next(self.numbers)] = "slot"
            return {"ticket": ticket}

        def release(ticket):
            did("release", self.live.pop(ticket))

        def mail():
            did("mail", None)

        return [compose, place, remove, reserve, release, mail]

    def done(self, name):
        return [what for did, what in self.log if did == name]


class Talk:
    def __init__(self, assistant, model=None, store=None, saver=None, **context):
        self.now, self.context, self.thread = datetime(2031, 3, 4, 9, tzinfo=UTC), context, "0"
        self.store, self.turn, self.events = store or InMemoryStore(), None, []
        self.assistant = assistant
        self.graph = assistant.compile(
            model,
            saver or InMemorySaver(),
            store=self.store,
            on_turn=lambda turn: setattr(self, "turn", turn),
        )

    def say(self, text, *commands, **context):
        context = {"clock": lambda: self.now, "commands": commands or None, **self.context, **context}
        messages = [] if text is None else [("user", text)]
        config = {"configurable": {"thread_id": self.thread}}
        self.events = list(
            self.graph.stream({"messages": messages}, config, context=context, stream_mode="custom")
        )
        return self.turn

    def begin(self, topic="bees", **context):
        values = [f"SetSlot(topic, {topic})", "SetSlot(pages, 2)"]
        return self.say(f"a newsletter on {topic}, 2 pages", "StartFlow(newsletter)", *values, **context)

    def finish(self, answer="yes"):
        while self.card:
            self.press(0)
        return self.say(answer)

    def press(self, index):
        return self.say(self.turn.buttons[index].payload)

    def tick(self, seconds, **context):
        self.now += timedelta(seconds=seconds)
        return self.say(None, event="tick", **context)

    def anew(self, **context):
        """Go on in a new session."""
        self.thread, self.context = str(int(self.thread) + 1), self.context | context
        return self

    @property
    def card(self):
        return next((card for card in self.turn.cards if card.status == "pending"), None)


@pytest.fixture(scope="package")
def shared():
    world = World()
    return world, {
        language: Assistant(STUDIO, language=language, tools=world.tools()) for language in ("en", "zh")
    }


@pytest.fixture
def world(shared):
    shared[0].reset()
    return shared[0]


@pytest.fixture
def studio(shared, world):
    """Opens a conversation. `keys` change the definition."""

    def open(language="en", keys=None, tools=(), **options):
        changed = keys and Assistant(STUDIO | keys(STUDIO), tools=[*world.tools(), *tools])
        return Talk(changed or shared[1][language], **options)

    return open


@pytest.fixture
def talk(studio):
    return studio()
