"""The graph that `langgraph.json` names. LangGraph's server brings its own checkpointer and store."""

import os

# Its import reads the machine's time zone, a blocking call that `langgraph dev` refuses during a turn.
import babel.dates  # noqa: F401

from cuecard.assistant import Assistant

assistant = Assistant.load(os.environ.get("CUECARD_ASSISTANT") or "bank")
graph = assistant.compile(os.environ.get("CUECARD_MODEL"), base_url=os.environ.get("CUECARD_BASE_URL"))
