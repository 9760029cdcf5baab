"""Mistakes in a policy's tools, in sign-in, and in what a tool declares for proposals."""

from cuecard.definition.checks.checker import Checker, Signature
from cuecard.definition.policy import SignInSettings, StandingRead
from cuecard.definition.program import Path


def check_policy(checker: Checker) -> None:
    policy, sign_in = checker.definition.policy, checker.definition.sign_in
    for name in (policy and policy.tools) or ():
        checker.exists(("policy", "tools"), "tool", name, checker.tools)
    for name, signature in checker.tools.items():
        _check_preview(checker, name, signature)
    if sign_in:
        _check_sign_in(checker, sign_in)


def _is_read(checker: Checker, path: Path, name: str) -> bool:
    if not checker.exists(path, "tool", name, checker.tools):
        return False
    if not (read_only := checker.tools[name].settings.read_only):
        checker.report(path, f"'{name}' runs with no confirmation here.", "Declare it `read_only`.")
    return read_only


def _required(signature: Signature) -> list[str]:
    return [name for name, required in signature.parameters.items() if required]


def _check_preview(checker: Checker, name: str, signature: Signature) -> None:
    preview, path = signature.settings.preview, ("tools", name, "preview")
    if isinstance(preview, str) and _is_read(checker, path, preview):
        known = {*signature.parameters, *signature.settings.bind}
        for argument in set(_required(checker.tools[preview])) - known:
            cause = f"Nothing supplies the argument '{argument}' of '{preview}'."
            checker.report(path, cause, f"A preview takes the arguments of '{name}', by name.")


def _check_sign_in(checker: Checker, sign_in: SignInSettings) -> None:
    for name in sign_in.tools:
        if _is_read(checker, ("sign_in", "tools"), name) and not checker.tools[name].parameters:
            cause = f"'{name}' takes nothing from the customer."
            checker.report(("sign_in", "tools"), cause, "Give it a parameter, such as `email`.")
    for flow in sign_in.flows:
        checker.exists(("sign_in", "flows"), "flow", flow, checker.definition.flows)
    if sign_in.first and not (checker.definition.policy and sign_in.tools):
        cause = "`first` needs a `policy` and a tool to sign in with."
        checker.report(("sign_in", "first"), cause, "Remove it: a flow asks when it needs the identity.")
    for index, read in enumerate(sign_in.reads):
        if _is_read(checker, path := ("sign_in", "reads", index), read.tool):
            _check_read(checker, path, read, [earlier.tool for earlier in sign_in.reads[:index]])


def _check_read(checker: Checker, path: Path, read: StandingRead, earlier: list[str]) -> None:
    signature = checker.tools[read.tool]
    if read.each is None and (required := _required(signature)):
        fix = "Name it as sign-in's `argument`, or take it from an earlier read with `each`."
        checker.report(path, f"Nothing supplies the argument '{required[0]}' of '{read.tool}'.", fix)
    elif read.each and (root := read.each.partition(".")[0]) not in earlier:
        checker.report(path, f"'{root}' is not among the reads before this one.", "List it first.")
    elif read.each and not signature.parameters:
        checker.report(path, f"'{read.tool}' has no parameter for the items of `each`.", "Remove `each`.")
