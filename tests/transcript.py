"""Lets a test read as a transcript, on the plain compiled graph."""

import textwrap

from langgraph.checkpoint.memory import InMemorySaver
from ruamel.yaml import YAML

from cuecard import Assistant


def define(yaml, *tools, **keys):
    return Assistant(YAML(typ="safe").load(textwrap.dedent(yaml)), tools=tools, **keys)


class Talk:
    def __init__(self, assistant, model=None, *, saver=None, local_reader=True, **context):
        self.turns, self.context = [], context
        self.saver = saver or InMemorySaver()
        self.config = {"configurable": {"thread_id": "1"}}
        self.graph = assistant.compile(
            model, self.saver, on_turn=self.turns.append, local_reader=local_reader
        )

    def __call__(self, message, *commands, faults=False, **context):
        """Send a message. Commands stand in for the model. A fault fails the test unless it is expected."""
        context = self.context | context | ({"commands": commands} if commands else {})
        messages = [] if message is None else [("user", message)]
        self.output = self.graph.invoke({"messages": messages}, self.config, context=context)
        turn = self.turns[-1]
        assert faults or not turn.errors, turn.errors
        return turn


def said(turn):
    """The names of a turn's replies, or the text of those that have none."""
    return [reply.response or reply.text for reply in turn.replies]


def called(turn):
    return [call.name for call in turn.tool_calls]
