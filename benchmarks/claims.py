"""Deeds, promises, offers of a person and other rows' figures, mostly in roundabout words.

Each draft of claims_drafts.yml goes through the graph of an assistant that has the scene's rules as its
description, its data as a tool's result, any write as made in an earlier turn, and no person to hand over to.
No model settles a doubt, so each cell is the drafts with any finding, and the number of drafts.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain_core.tools import StructuredTool
from ruamel.yaml import YAML

from benchmarks.grounding_cases import NOW, drafted
from benchmarks.harness import run
from cuecard import Assistant, tool
from cuecard.core.session import Fetched, Said, SessionState
from cuecard.testing import ScriptedModel
from cuecard.tools.adapter import Adapter

DRAFTS = Path(__file__).with_name("claims_drafts.yml")


def verdicts(scene: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Each draft's kind, and whether the check objects to it."""
    data = Adapter().adapt(scene["data"], now=NOW, locale=scene["language"]).data
    tools: list[Any] = [tool(lambda: None, name="look_up", read_only=True)]
    fetched = [Fetched(name="look_up", tool="look_up", run=-1, args={}, data=data, at=NOW)]
    if done := scene.get("done"):
        name = done["tool"]
        tools.append(StructuredTool.from_function(lambda: None, name=name, description=done["description"]))
        fetched.insert(
            0, Fetched(name=name, tool=name, run=-1, args=done["args"], data={}, at=NOW, write=True)
        )
    assistant = Assistant(language=scene["language"], description=" ".join(scene["rules"]), tools=tools)
    graph = assistant.compile(ScriptedModel(lambda _: {}), checkpointer=False)
    session = SessionState(turns=1, history=[Said(speaker="assistant", text="...", at=NOW)], fetched=fetched)
    for kind, message, draft in scene["drafts"]:
        yield kind, bool(drafted(graph, session, message, draft).compositions[0].findings)


def measure(_: Path) -> dict[str, Any]:
    figures = {}
    for half, scenes in YAML(typ="safe").load(DRAFTS).items():
        found = defaultdict(list)
        for kind, objects in (each for scene in scenes for each in verdicts(scene)):
            found[kind].append(objects)
        figures[half] = {kind: [sum(own), len(own)] for kind, own in found.items()}
    return figures


if __name__ == "__main__":
    run(measure, __doc__, needs_data=False)
