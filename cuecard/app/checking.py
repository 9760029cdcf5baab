"""`cuecard check` and `cuecard test`."""

from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from cuecard.app import options
from cuecard.app.output import own_stdout, say, warn
from cuecard.core.errors import DefinitionError

if TYPE_CHECKING:
    from cuecard.testing.conversations import CaseResult, Report

_STYLES = {"error": "red", "warning": "yellow", "passed": "green", "failed": "red", "skipped": "yellow"}
_MISSED_SHOWN = 8


def check(
    source: options.Source,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")] = False,
) -> None:
    """List every mistake in an assistant and its tests."""
    from cuecard.assistant import Assistant, locate
    from cuecard.graph.assembly import read_source
    from cuecard.rasa.conventions import custom_actions
    from cuecard.rasa.custom_tools import probe
    from cuecard.rasa.project import RasaLoading
    from cuecard.testing.conversations import own_tests, read_suite

    path, assistant = locate(source), None
    try:
        assistant = Assistant(loading := read_source(path))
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
    if errors or (strict and problems):
        raise typer.Exit(1)


def test(
    source: options.Source,
    tests: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or FILE::CASE. By default the assistant's own.")
    ] = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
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
            **options.limits(timeout),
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
