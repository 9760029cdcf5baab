"""`cuecard check` and `cuecard test`."""

from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from cuecard.app import options
from cuecard.app.output import own_stdout, say, warn
from cuecard.core.errors import DefinitionError

if TYPE_CHECKING:
    from cuecard.assistant import Assistant
    from cuecard.testing.conversations import CaseResult, Report

_STYLES = {"error": "red", "failed": "red", "passed": "green"}
_STYLES |= dict.fromkeys(("warning", "skipped", "misread"), "yellow")
_TOKENS = {
    "input_tokens": "in",
    "cached_tokens": "cached",
    "output_tokens": "out",
    "reasoning_tokens": "thinking",
}
_MISSED_SHOWN = 8


def check(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[ASSISTANT]", help="A folder, a YAML file, or a packaged example."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")] = False,
    # These calls cost money, so no environment variable asks for them.
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also make one real call of each kind to this model.")
    ] = None,
    base_url: options.BaseUrl = None,
    settings: options.Settings = None,
    timeout: options.Timeout = None,
) -> None:
    """List every mistake in an assistant and its tests, and try a model."""
    if not (source or model):
        raise typer.BadParameter("Name an ASSISTANT, or a --model to try.")
    keys = options.limits(timeout) | options.model_settings(settings)
    assistant, is_sound = _check_assistant(source, keys, strict) if source else (None, True)
    if model and (assistant or not source):
        is_sound &= _check_model(model, base_url, assistant, keys, strict)
    if not is_sound:
        raise typer.Exit(1)


def _check_assistant(source: str, keys: dict[str, Any], strict: bool) -> "tuple[Assistant | None, bool]":
    from cuecard.assistant import Assistant, locate
    from cuecard.graph.assembly import read_source
    from cuecard.rasa.conventions import custom_actions
    from cuecard.rasa.custom_tools import probe
    from cuecard.rasa.project import RasaLoading
    from cuecard.testing.conversations import own_tests, read_suite

    path, assistant = locate(source), None
    try:
        assistant = Assistant(loading := read_source(path), **keys)
        problems = list(assistant.warnings)
        if isinstance(loading, RasaLoading):
            problems += probe(loading.settings, custom_actions(assistant.definition))
    except DefinitionError as error:
        problems = error.problems
    suite = read_suite(own_tests(path), assistant)
    problems += suite.problems
    for problem in problems:
        say(problem, _STYLES[problem.severity])
    errors = sum(problem.severity == "error" for problem in problems)
    found = f"{_count(errors, 'error')}, {_count(len(problems) - errors, 'warning')}."
    if assistant:
        flows, tools = len(assistant.definition.user_flows), len(assistant.resources.tools)
        sizes = _count(flows, "flow"), _count(tools, "tool"), _count(len(suite.conversations), "test")
        found = f"{assistant.definition.name}: {', '.join(sizes)}. {found}"
    say(found, "bold")
    return assistant, not (errors or (strict and problems))


def _check_model(
    model: str, base_url: str | None, assistant: "Assistant | None", keys: dict[str, Any], strict: bool
) -> bool:
    from cuecard.assistant import Assistant
    from cuecard.language.chat import Chat, chat_model
    from cuecard.testing.probe import advice, try_model

    definition, trials = (assistant or Assistant(**keys)).definition, []
    chat = Chat(chat_model(model, base_url, definition.model_settings), definition.limits)
    for trial in try_model(chat, assistant):
        trials.append(trial)
        counts = [f"{trial.usage[key]} {word}" for key, word in _TOKENS.items() if key in trial.usage]
        facts = [] if trial.status == "failed" else [trial.format, ", ".join(counts)]
        line = f"{trial.status:9}{trial.name:15}{trial.seconds:5.1f} s  {'  '.join(facts)}"
        say(line.rstrip(), _STYLES[trial.status])
        if trial.detail:
            say(f"    {trial.detail}")
    for line in advice(chat, trials):
        say(f"- {line}")
    statuses = [trial.status for trial in trials]
    tally = ", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "misread", "failed"))
    say(f"{model}: {tally}.", "bold")
    return "failed" not in statuses and not (strict and "misread" in statuses)


def test(
    source: options.Source,
    tests: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or FILE::CASE. By default the assistant's own.")
    ] = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    settings: options.Settings = None,
    timeout: options.Timeout = None,
    record: Annotated[
        bool, typer.Option("--record", help="Save the model's commands, for later runs with no model.")
    ] = False,
    no_commands: Annotated[
        bool,
        typer.Option("--no-commands", help="Ignore written and recorded commands: test the reading too."),
    ] = False,
) -> None:
    """Run conversation tests."""
    from cuecard.testing.conversations import run_tests

    with own_stdout() as out:
        report = run_tests(
            source,
            tests or (),
            model=model,
            base_url=base_url,
            commands=not no_commands,
            record=record,
            on_result=lambda result: _show(result, out),
            **options.limits(timeout) | options.model_settings(settings),
        )
        for warning in report.warnings:
            warn(warning)
        _coverage(report, out)
        say(report.summary, "bold red" if report.failed else "bold green", file=out)
    if report.failed:
        raise typer.Exit(1)


def _show(result: "CaseResult", out: TextIO) -> None:
    case = result.conversation
    say(f"{result.status:8}{case.file.name}::{case.name}", _STYLES[result.status], file=out)
    for line in result.explain():
        say("    " + line.replace("\n", "\n          "), file=out)


def _coverage(report: "Report", out: TextIO) -> None:
    flows = report.coverage
    reached, steps = sum(flow.reached for flow in flows), sum(flow.steps for flow in flows)
    entered = sum(flow.reached > 0 for flow in flows)
    say(f"\nCoverage: {entered} of {len(flows)} flows, {reached} of {steps} steps", file=out)
    for flow in flows:
        if flow.missed:
            missed = ", ".join(flow.missed[:_MISSED_SHOWN]) + " …" * (len(flow.missed) > _MISSED_SHOWN)
            why = f"not reached: {missed}" if flow.reached else "started by no passing case"
            say(f"  {flow.flow}  {flow.reached} of {flow.steps}, {why}", "dim", file=out)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
