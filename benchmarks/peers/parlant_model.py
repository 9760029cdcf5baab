"""A scripted model for Parlant. It runs in Parlant's environment.

Parlant numbers the guidelines and steps of each prompt afresh. The script reads those numbers from the
function that asks, as a model would from the prompt, which ties it to the pinned release.
"""
# mypy: disable-error-code="import-not-found, misc"

import asyncio
import inspect
import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from parlant.core.nlp.embedding import Embedder, EmbeddingResult
from parlant.core.nlp.generation import SchematicGenerationResult, SchematicGenerator
from parlant.core.nlp.generation_info import GenerationInfo, UsageInfo
from parlant.core.nlp.moderation import NoModeration
from parlant.core.nlp.service import NLPService
from parlant.core.nlp.tokenization import EstimatingTokenizer

from benchmarks.peers.accounts import Accounts
from benchmarks.peers.script import Cost, Exchange

JOURNEYS = {"transfer_money": "Send money", "block_card": "Block a card"}
_WHY = "As scripted."


class Stage:
    """The turn that is being played. Parlant builds the model's parts itself, so they share this one."""

    delay = 0.0
    exchange = Exchange("", [], "", "")
    cost = Cost()
    accounts = Accounts()
    tool_ran = False
    calls_under_way = 0
    meanings: Mapping[str, str] = {}
    """The flow, tool or response that each condition and each step's action stands for."""


def _holds(guideline: Any) -> bool:
    return Stage.meanings.get(guideline.content.condition) in (Stage.exchange.task, Stage.exchange.response)


def _checks(guidelines: Mapping[str, Any]) -> dict[str, Any]:
    """One answer for every kind of matching. Each schema keeps the keys that it knows."""
    verdicts = ("applies", "condition_met_again", "should_reapply")
    return {
        "checks": [
            {"guideline_id": id, "condition": "", "action": "", "rationale": _WHY, "guideline_applied": True}
            | dict.fromkeys(verdicts, _holds(guideline))
            for id, guideline in guidelines.items()
        ]
    }


def _next_step(asker: Any) -> dict[str, Any]:
    """A correction stays on the step that reads the values back, which costs less than backtracking."""
    exchange = Stage.exchange
    goal = exchange.tool if exchange.tool and not Stage.tool_ran else exchange.response
    edges = asker._follow_up_conditions.items()
    way = next((id for id, edge in edges if Stage.meanings.get(edge.target_node_action) == goal), "0")
    continues = asker._examined_journey.title == JOURNEYS.get(exchange.task)
    return {
        "journey_continues": continues,
        "current_step_completed_rationale": _WHY,
        "current_step_completed": way != "0",
        "next_step_rationale": _WHY,
        "applied_condition_id": way if continues else "None",
    }


def _onward(children: Mapping[str, Any]) -> dict[str, Any]:
    def child(id: str, about: Any) -> dict[str, Any]:
        further = [
            {"id": key, "path_condition": "", "condition_to_child_then_to_path": path.condition}
            for key, path in about.id_to_reachable_follow_ups.items()
        ]
        return {
            "child_id": id,
            "child_action": "",
            "condition_to_child": "",
            "condition_to_child_and_stop": about.edge_condition or f"Next: {about.action}",
            "conditions_to_child_and_forward": further,
        }

    conditions = [child(id, about) for id, about in children.items()]
    return {"step_action": "", "step_action_completed": "Done.", "children_conditions": conditions}


def _write() -> dict[str, Any]:
    questions = (
        "acceptable_source_for_this_argument_according_to_its_tool_definition",
        "evaluate_is_it_provided_by_an_acceptable_source",
        "evaluate_was_it_already_provided_and_should_it_be_provided_again",
        "evaluate_is_it_potentially_problematic_to_guess_what_the_value_is_if_it_isnt_provided",
    )
    arguments = [
        dict.fromkeys(questions, _WHY)
        | {"parameter_name": name, "valid_invalid_or_missing": "valid", "value_as_string": str(value)}
        for name, value in Stage.exchange.args.items()
    ]
    call = {
        "applicability_rationale": _WHY,
        "is_applicable": True,
        "argument_evaluations": arguments,
        "same_call_is_already_staged": Stage.tool_ran,
        "relevant_subtleties": "",
    }
    return {"name": "", "subtleties_to_be_aware_of": "", "tool_calls_for_candidate_tool": [call]}


def _field(template: str) -> str:
    """The part of the expected reply that the template's one generative field stands for."""
    before, after = re.split(r"\{\{.*\}\}", template)
    return Stage.exchange.reply.removeprefix(before).removesuffix(after)


def _answer(schema: str, scope: Mapping[str, Any]) -> dict[str, Any]:
    exchange = Stage.exchange
    match schema.removesuffix("Schema"):
        case "AgentIntentionProposer":
            return {"condition": "", "is_agent_intention": False}
        case "GuidelineContinuousProposition":
            return {"rationale": _WHY, "is_continuous": False}
        case "CustomerDependentAction":
            return {"action": "", "is_customer_dependent": str(scope["guideline"].action).startswith("Ask")}
        case "ToolRunningAction":
            return {"action": "", "rationale": _WHY, "is_tool_running_only": False}
        case "RelativeAction":
            return {"actions": []}
        case "ReachableNodesEvaluation":
            return _onward(scope["children_info"])
        case "GenericLowCriticalityGuidelineMatches":
            return {"applies": {id: _holds(guideline) for id, guideline in scope["self"]._guidelines.items()}}
        case name if name.endswith("GuidelineMatches"):
            return _checks(scope["self"]._guidelines)
        case "GenericResponseAnalysis":
            return _checks(scope["guidelines"])
        case "JourneyBacktrackCheck":
            return {"requires_backtracking": False}
        case "JourneyNextStepSelection":
            return _next_step(scope["self"])
        case "NonConsequentialToolBatch":
            due = bool(exchange.tool) and not Stage.tool_ran
            return {"should_run": due, "calls": [{"args": exchange.args}] * due}
        case "SingleToolBatch":
            return _write()
        case "CannedResponseDraft":
            return {"last_message_of_user": exchange.say, "guidelines": [], "response_body": exchange.reply}
        case "CannedResponseFieldExtraction":
            return {"field_value": _field(scope["canned_response"])}
        case "CannedResponseSelection":
            offered = scope["rendered_canreps"]
            best, _ = max(offered, key=lambda pair: pair[1].startswith(exchange.reply))
            return {"chosen_template_id": best.id, "match_quality": "high"}
        case "FollowUpCannedResponseSelection":
            return {"additional_response_required": False}
    raise NotImplementedError(f"The script has no answer for {schema}.")


@cache
def _schema_chars(schema: Any) -> int:
    return len(json.dumps(schema.model_json_schema()))


class RoughTokenizer(EstimatingTokenizer):
    async def estimate_token_count(self, prompt: str) -> int:
        return 1 + len(prompt) // 4


class ScriptedGenerator(SchematicGenerator):
    id = "scripted"
    max_tokens = 128_000
    tokenizer = RoughTokenizer()

    def __init__(self, schema: Any) -> None:
        self._schema = schema

    async def generate(self, prompt: Any, hints: Any = None) -> Any:
        frame = inspect.currentframe()
        assert frame and frame.f_back
        name, answer = self._schema.__name__, _answer(self._schema.__name__, frame.f_back.f_locals)
        Stage.cost.count(
            len(prompt if isinstance(prompt, str) else prompt.build()), _schema_chars(self._schema)
        )
        Stage.calls_under_way += 1
        try:
            await asyncio.sleep(Stage.delay)
        finally:
            Stage.calls_under_way -= 1
        about = GenerationInfo(name, self.id, Stage.delay, UsageInfo(0, 0))
        return SchematicGenerationResult(self._schema.model_validate(answer), about)


class PerfectEmbedder(Embedder):
    """Free, and never wrong about the journey: a wrong guess would cost Parlant another round of calls."""

    id = "perfect"
    max_tokens = 128_000
    dimensions = 1 + len(JOURNEYS)
    tokenizer = RoughTokenizer()

    async def embed(self, texts: list[str], hints: Any = None) -> Any:
        def vector(text: str) -> list[float]:
            near = [Stage.exchange.task == flow or text.startswith(title) for flow, title in JOURNEYS.items()]
            return [2.0, *map(float, near)]

        return EmbeddingResult([vector(text) for text in texts])


class ScriptedService(NLPService):
    supports_streaming = False

    def __init__(self, container: Any) -> None:
        container[PerfectEmbedder] = PerfectEmbedder()

    async def get_schematic_generator(self, t: Any, hints: Any = None) -> Any:
        # Parlant tells its generators apart by their class.
        return type(t.__name__, (ScriptedGenerator,), {})(t)

    async def get_streaming_text_generator(self, hints: Any = None) -> Any:
        raise NotImplementedError("Strict replies are not streamed.")

    async def get_embedder(self, hints: Any = None) -> Any:
        return PerfectEmbedder()

    async def get_moderation_service(self) -> Any:
        return NoModeration()
