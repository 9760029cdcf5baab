"""Checks of slots, responses, guidelines and tools."""

import re

from cuecard.core.predicates import predicate
from cuecard.definition.builtin import builtin_responses
from cuecard.definition.checks.checker import ROOTS, Checker, Signature
from cuecard.definition.guidance import Guideline
from cuecard.definition.program import Path
from cuecard.definition.responses import Response, Variation
from cuecard.definition.slots import Slot

_JINJA = re.compile(r"\{\{\s*\w|\{%")


def check_slot(checker: Checker, name: str, slot: Slot) -> None:
    path = ("slots", name)
    if name in ROOTS or name in checker.fields:
        cause = (
            f"In a template, '{name}' could mean this slot or {'a built-in' if name in ROOTS else 'a tool'}."
        )
        checker.report(path, cause, f"Rename one, or write slots.{name} for the slot.", warning=True)
    for kind in (slot, slot.item):
        limited = kind.min_value or kind.max_value is not None
        if kind.type == "money" and limited and len(kind.currencies) != 1:
            fix = "Set `currency`, or write `rejections` that test both the amount and the currency."
            checker.report(path, "`min_value` and `max_value` hold in one currency only.", fix)
    if slot.initial_value not in (None, []):
        checker.value((*path, "initial_value"), name, slot.initial_value)
    checker.rejections((*path, "validation"), slot.validation.rejections)
    if slot.validation.refill_utter:
        checker.response((*path, "validation", "refill_utter"), slot.validation.refill_utter)


def check_response(checker: Checker, name: str, response: Response) -> None:
    # A response that only a tool names, or that replaces a built-in one, is given values of its own.
    chosen = name in checker.definition.open_responses
    fillable = (name in checker.named or chosen) and name not in builtin_responses("en")
    for flow in response.flows:
        checker.exists(("responses", name, "flows"), "flow", flow, checker.definition.flows)
    if name in checker.named and response.is_preamble:
        checker.report(
            ("responses", name), "A preamble is never a main reply.", "Remove the tag, or the step."
        )
    if chosen or fillable:
        checker.readable(("responses", name, "requires"), [tuple(r.split(".")) for r in response.requires])
    for index, variation in enumerate(response.variations):
        path = ("responses", name, index)
        _variation_condition(checker, (*path, "condition"), variation)
        if fillable:
            _variation_fields(checker, path, variation, named=name in checker.named)
        if _JINJA.search(variation.text or "") and variation.metadata.get("template") != "jinja":
            cause = "This looks like Jinja, but in `text` doubled braces print as braces."
            checker.report((*path, "text"), cause, "For Jinja, write `template` instead.", warning=True)


def _variation_condition(checker: Checker, path: Path, variation: Variation) -> None:
    if isinstance(variation.condition, list):
        for equal in variation.condition:
            checker.exists(path, "slot", equal.name, checker.definition.slots, warning=bool(checker.rasa))
    else:
        checker.condition(path, variation.condition)


def _variation_fields(checker: Checker, path: Path, variation: Variation, *, named: bool) -> None:
    fields = {field for template in variation.templates() for field in template.paths}
    # Only selection fills a generative field, and a named reply is never selected.
    fields = {field for field in fields if field[0] != "generative" or named}
    checker.readable((*path, "text", "template"), fields, warning=checker.loading.lenient)


def check_guideline(checker: Checker, name: str, guideline: Guideline) -> None:
    definition = checker.definition
    for key, kind, known in (
        ("tools", "tool", checker.tools),
        ("responses", "response", definition.responses),
        ("flows", "flow", definition.flows),
        ("overrides", "guideline", definition.guidelines),
    ):
        for other in getattr(guideline, key):
            checker.exists(("guidelines", name, key), kind, other, known)
    for other in guideline.overrides:
        if other in definition.guidelines and name in definition.guidelines[other].overrides:
            cause = f"'{name}' and '{other}' override each other."
            checker.report(("guidelines", name, "overrides"), cause, "Keep one direction.")


def check_tool(checker: Checker, name: str, signature: Signature) -> None:
    for index, rule in enumerate(signature.settings.requires):
        path = ("tools", name, "requires", index)
        checker.condition((*path, "if"), rule.condition, ["args"])
        checker.exists((*path, "utter"), "response", rule.utter, checker.definition.responses)
        if rule.ask:
            checker.exists((*path, "ask"), "slot", rule.ask, checker.definition.slots)
        for root, *rest in predicate(rule.condition).paths if isinstance(rule.condition, str) else ():
            if root == "args" and rest:
                checker.exists(path, "argument", rest[0], [*signature.parameters, *signature.settings.bind])
            elif root in checker.tools and (root == name or not checker.tools[root].settings.read_only):
                checker.report(path, f"A precondition cannot call '{root}'.", "Name another, read-only tool.")
            elif root in checker.tools:
                known = {*signature.parameters, *signature.settings.bind, *checker.definition.slots}
                for argument, required in checker.tools[root].parameters.items():
                    if required and argument not in known:
                        fix = f"Give '{name}' an argument of that name, or define such a slot."
                        checker.report(path, f"Nothing supplies the argument '{argument}' of '{root}'.", fix)
