"""A Rasa project's custom actions, found where its endpoints say."""

from collections.abc import Collection
from typing import Any

from cuecard.core.errors import Problem
from cuecard.definition.model import Definition
from cuecard.rasa.actions import ActionRunner, Actions, Unavailable
from cuecard.rasa.conventions import Usage
from cuecard.rasa.settings import RasaSettings
from cuecard.tools.api import NotRunError

_EFFECT = "A flow that reaches one ends with an apology."


def custom_tools(
    settings: RasaSettings,
    definition: Definition,
    usages: dict[str, Usage],
    built_in: Collection[str],
    problems: list[Problem],
) -> list[Any]:
    """A tool for each action. One that is missing fails when called, unless a built-in has its name."""
    if not usages:
        return []
    runner, names = _runner(settings)
    missing = [name for name in usages if names is not None and name not in names]
    if isinstance(runner, Unavailable):
        problems.append(settings.warning(f"The custom actions cannot run: {runner.why}.", _EFFECT))
    else:
        problems += _lacks(settings, f"The module '{settings.endpoint.module}'", missing, built_in)
    if assumed := [name for name, usage in usages.items() if usage.assumed]:
        cause = f"These may change something, so a correction never runs them again: {', '.join(assumed)}."
        problems.append(
            settings.warning(cause, "Say `read_only: true` or `false` for each in assistant.yml.")
        )
    actions, absent = Actions(definition), Unavailable("its module does not define it")
    if isinstance(runner, Unavailable):
        absent = runner
    return [
        actions.tool(name, usage, absent if name in missing else runner)
        for name, usage in usages.items()
        if not (name in missing and name in built_in)
    ]


def probe(settings: RasaSettings, actions: Collection[str]) -> list[Problem]:
    """Ask the action server, if there is one, whether it has the actions. Loading never does."""
    if not (settings.endpoint.url and actions):
        return []
    try:
        names = _runner(settings)[0].names()
    except NotRunError as error:
        return [settings.warning(f"The custom actions cannot run now: {error}.", _EFFECT)]
    return _lacks(settings, "The action server", [name for name in actions if names and name not in names])


def _lacks(
    settings: RasaSettings, home: str, missing: list[str], built_in: Collection[str] = ()
) -> list[Problem]:
    names = [name for name in missing if name not in built_in]
    return [settings.warning(f"{home} lacks these actions: {', '.join(names)}.", _EFFECT)] if names else []


def _runner(settings: RasaSettings) -> tuple[ActionRunner, set[str] | None]:
    """What runs the custom actions, and their names if those are known without a call."""
    endpoint = settings.endpoint
    if endpoint.url:
        from httpx import InvalidURL

        from cuecard.rasa.webhook import Webhook

        try:
            return Webhook(endpoint), None
        except InvalidURL:
            return Unavailable("the action server's `url` is not valid"), set()
    if not endpoint.module:
        return Unavailable(endpoint.fault), set()
    from cuecard.rasa.package import Package

    try:
        package = Package(settings.folder, endpoint.module)
    except NotRunError as error:
        return Unavailable(str(error)), set()
    return package, package.names()
