"""What an assistant lacks in order to speak each of its languages."""

from collections.abc import Iterable, Iterator

from cuecard.core.errors import suggest
from cuecard.definition.checks.checker import Checker
from cuecard.definition.languages import LanguageFile, has_grammar, language_of, shipped
from cuecard.definition.responses import Response

NEEDED = {
    "words": ("yes", "no", "guest", "unnamed", "task", "nothing"),
    "acts": ("yes", "no", "cancel", "thanks", "person"),
    "consent": ("assent", "negator", "wait"),
}
_UNPRINTED = {"utter_source": {"source"}}
"""Fields that a reply is given, though its English wording has no use for them."""
_NEVER_A_YES = ("no", "cancel", "person", "skip")
_WORDLESS = ("utter_call_line", "utter_call_summary")
"""Replies that are only fields and signs."""
_MOST_NAMED = 5


def check_languages(checker: Checker, own: set[tuple[str, str]]) -> None:
    definition = checker.definition
    for name, file in definition.languages.items():
        _check_file(checker, name, file)
    for language in definition.spoken:
        if has_grammar(language) or language in map(language_of, checker.loading.broken):
            continue
        key = "language" if language == language_of(definition.language) else "additional_languages"
        _check_complete(checker, key, language)
        if not checker.rasa and (
            nameless := list(_nameless(checker, language, own, is_main=key == "language"))
        ):
            cause = f"In '{language}', customers have no words for {_some(nameless)}."
            fix = "Give a flow a `name`, a slot a `label` and a tool a `title`, or list them under `names`."
            checker.report(
                (key,), cause, fix if key == "language" else "Give each a `translation`.", warning=True
            )


def _check_file(checker: Checker, name: str, file: LanguageFile) -> None:
    path, english = ("languages", name), shipped("en").replies
    if language_of(name) not in checker.definition.spoken:
        fix = "Name it under `language` or `additional_languages`."
        checker.report(path, f"The assistant does not speak '{name}'.", fix, warning=True)
    if has_grammar(name) and {"acts", "consent"} & file.model_fields_set:
        cause = f"'{name}' has word lists of its own, so `acts` and `consent` have no effect."
        checker.report(path, cause, "Keep only `words` and `replies`.", warning=True)
    acts = checker.definition.language_file(name).acts
    for act in _NEVER_A_YES:
        for phrase in sorted(_folded(acts.yes) & _folded(getattr(acts, act))):
            checker.report(
                (*path, "acts", "yes"), f"'{phrase}' is under both `yes` and `{act}`.", "Remove one."
            )
    for reply, response in file.replies.items():
        at = (*path, "replies", reply)
        if reply not in english:
            fix = suggest(reply, english, "Put replies of your own under `responses`.")
            checker.report(at, f"There is no built-in reply '{reply}'.", fix)
        elif unknown := fields_of(response) - fields_of(english[reply]) - _UNPRINTED.get(reply, set()):
            known = ", ".join(sorted(fields_of(english[reply]))) or "no fields"
            checker.report(at, f"'{reply}' is not given {_some(unknown)}.", f"It has {known}.")


def fields_of(response: Response) -> set[str]:
    """What a reply reads, apart from the `std` values that every reply may."""
    return {".".join(path) for path in response.paths if path[0] != "std"}


def _check_complete(checker: Checker, key: str, language: str) -> None:
    file, english = checker.definition.language_file(language), shipped("en").replies
    lacking = [
        f"{part}.{k}" for part, keys in NEEDED.items() for k in keys if not getattr(getattr(file, part), k)
    ]
    lacking += [] if file.consent.condition or file.consent.condition_end else ["consent.condition"]
    written = next(
        (own.replies for name, own in checker.definition.languages.items() if language_of(name) == language),
        None,
    )
    if written is None:
        if lacking:
            cause = f"cuecard has no words in '{language}', so it will apologise, and hear a yes, in English."
            fix = f"Run `cuecard language {language} > {language}.yml` in its folder, and translate that."
            checker.report((key,), cause, fix, warning=True)
        return
    lacking += [
        name
        for name, reply in english.items()
        if name not in _WORDLESS and file.replies[name].variations[0].source == reply.variations[0].source
    ]
    if lacking:
        fix = f"`cuecard language {language}` prints all that a file can hold."
        checker.report(
            (key,), f"The file for '{language}' has yet to translate {_some(lacking)}.", fix, warning=True
        )


def _nameless(checker: Checker, language: str, own: set[tuple[str, str]], *, is_main: bool) -> Iterator[str]:
    definition, names = checker.definition, checker.definition.language_file(language).names
    for name, flow in definition.user_flows.items():
        if not (language in flow.translation or (is_main and flow.name)) and name not in {
            *definition.interviews,
            *names,
        }:
            yield f"the flow {name}"
    asked = {
        slot
        for flow in definition.user_flows
        for slot, step in definition.collects(flow).items()
        if not step.confirms and slot not in names
    }
    for name, slot in definition.slots.items():
        if (
            name in asked
            and ("slots", name) in own
            and not (language in slot.translation or (is_main and slot.label))
        ):
            yield f"the slot {name}"
    proposed = {tool for guideline in definition.guidelines.values() for tool in guideline.tools}
    for name, tool in checker.tools.items():
        is_shown = (
            tool.settings.needs_consent and name not in names and (definition.policy or name in proposed)
        )
        if is_shown and not (language in tool.settings.translation or (is_main and tool.settings.title)):
            yield f"the tool {name}"
    for name, response in definition.responses.items():
        is_translated = all(language in each.translation or not each.source for each in response.variations)
        if ("responses", name) in own and not (is_main or is_translated):
            yield f"the response {name}"


def _folded(phrases: Iterable[str]) -> set[str]:
    return {phrase.casefold() for phrase in phrases}


def _some(names: Iterable[str]) -> str:
    listed = sorted(names) if isinstance(names, set) else list(names)
    more = len(listed) - _MOST_NAMED
    return ", ".join(listed[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
