"""Signs of failure in what a write returned. The words are under `[writes]` in each `adapter.toml`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

from cuecard.language.grams import has_unspaced
from cuecard.language.names import is_ordinary
from cuecard.tools.adapter.envelope import ERROR_CODES, ERRORS, FLAGS, MESSAGES, PLUMBING, text_in
from cuecard.tools.adapter.vocabulary import kind_of, listed
from cuecard.tools.paths import words

Kind = Literal["failed", "doubtful", "pending"]
KeyPath = tuple[str, ...]

MAX_DEPTH = 6
MAX_CHARACTERS = 2000

# These are the field names of protocols and database drivers, not wording.
_STATUS = re.compile(f"({'|'.join(listed('writes', 'statuses'))})$")
_STATUS_CODE = re.compile(r"[A-Z][A-Z\d]{1,5}")
_MESSAGE = re.compile(r"\w{0,6}(message|msg)|redirect|消息|提示")
_CODE = re.compile(r"(status|http|httpstatus|result|response|resp|return|ret|exit|sub|biz)?code|ret|rc")
_ERROR = re.compile(
    r"(errors?|failures?|failed|(error|failure|fail|decline)(count|reason|message|code)|^unprocessed\w*)$"
)
_ROWS = re.compile(
    r"(n|num)?(rows?|records?)?(affected|changed|changes|updated|modified|matched|deleted|inserted|upserted)"
    r"(rows|records|count)?|rowcount"
)
_ENVELOPES = ("status", "outcome", "meta", "head", "header", "responsemetadata")
_HTTP_ERRORS = {400, 401, 402, 403, 404, 405, 408, 409, 410, 422, 429, 500, 502, 503, 504}
_UNSETTLED = {408, 409, 499}
"""A client error that leaves open whether this request, or an earlier one like it, had its effect."""
_SUCCESS_CODES = {0, 1000, 10000, 20000}


@dataclass(frozen=True)
class Sign:
    kind: Kind
    path: KeyPath
    """The keys that lead to it, without list positions."""
    cause: str


def key_of(name: object) -> str:
    return "".join(words(str(name)))


@cache
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    entries = sorted({word for name in names for word in listed("writes", name)}, key=len, reverse=True)
    return re.compile("|".join(w if has_unspaced(w) else rf"(?<![a-z]){w}(?![a-z])" for w in entries))


def says(text: str, *names: str) -> bool:
    """Whether text, or a code such as `CardDeclined`, has a word of one of the named lists."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", text[:MAX_CHARACTERS]).lower().replace("’", "'")
    spaced = _pattern(("harmless",)).sub(" ", spaced).replace("n't", " not")
    return _pattern(names).search(spaced) is not None


def affirms(text: str) -> bool:
    return says(text, "done") and not says(text, "failed", "rejected", "unsure", "negated")


def _is_unknown_code(status: str) -> bool:
    """Whether a status is a backend's own code, such as NSF or R01, which only its author can read."""
    return bool(_STATUS_CODE.fullmatch(status)) and not (affirms(status) or is_ordinary(status.lower()))


def http_sign(status: int) -> Kind | None:
    if 200 <= status < 300:
        return "pending" if status == 202 else "doubtful" if status == 207 else None
    return "failed" if 400 <= status < 500 and status not in _UNSETTLED else "doubtful"


@dataclass(frozen=True)
class SignReader:
    """Reads one call's result. What was asked for matters: "cancelled" is a cancel tool's success."""

    tool: str
    args: Mapping[str, Any]
    undoing: bool = False

    def signs(self, value: Any, path: KeyPath = ()) -> list[Sign]:
        if len(path) > MAX_DEPTH:
            return []
        if isinstance(value, dict):
            return self._record(value, path)
        if isinstance(value, list):
            return self._items(value, path)
        kind = self._text(value) if isinstance(value, str) else self._scalar(value)
        return [Sign(kind, path, str(value))] if kind else []

    def _items(self, items: list[Any], path: KeyPath) -> list[Sign]:
        """Numbers and texts are content, except in a pair such as `(body, 402)` or `(None, why)`."""
        pair = len(items) == 2
        if pair and items[0] is None and text_in(items[1]) and not affirms(text_in(items[1])):
            return [Sign("doubtful", path, text_in(items[1]))]
        judged = [item for item in items if isinstance(item, dict | bool) or (pair and item != 0)]
        each = [signs for item in judged if (signs := self.signs(item, path))]
        found = [sign for signs in each for sign in signs]
        return found if len(each) == len(items) else list(map(_doubted, found))

    def _scalar(self, value: Any) -> Kind | None:
        if value is False:
            return "failed"
        # A bare number may be a count of rows, an error code or an HTTP status.
        suspect = type(value) is int and (value <= 0 or value in _HTTP_ERRORS)
        return "doubtful" if suspect and str(value) not in self._given else None

    def _text(self, text: str) -> Kind | None:
        text = self._without_echoes(text)
        if re.fullmatch(r"(UPDATE|DELETE|INSERT 0) 0", text):
            return "failed"
        if re.fullmatch(r"-?\d{1,9}|false", text, re.IGNORECASE):
            return self._scalar(text.lower() != "false" and int(text))
        if len(words(text)) <= 2 and not has_unspaced(text):
            return self._status(text)
        # What follows a first sentence of success is often advice: "It cannot be undone."
        first = re.split(r"[.!]\s|[。！\n]", text, maxsplit=1)[0]
        if affirms(first) and not (says(text, "failed") or self._is_cut_off(first)):
            return "pending" if says(first, "pending") and self._awaits(alone=False) else None
        return self._status(text)

    def _status(self, text: str, *, alone: bool = True) -> Kind | None:
        """What a status word or a message means. It is `alone` when no record stands beside it."""
        text = " ".join(word for word in self._without_echoes(text).split() if not self._is_aim(word))
        if says(text, "unsure") or self._is_cut_off(text):
            return "doubtful"
        if says(text, "failed", "rejected", "negated"):
            plain = says(text, "rejected") or text.lower() in listed("writes", "failed")
            return "failed" if plain and not says(text, "done", "doubts") else "doubtful"
        return "pending" if says(text, "pending") and self._awaits(alone=alone) else None

    def _record(self, record: dict[str, Any], path: KeyPath) -> list[Sign]:
        body = {key_of(key): value for key, value in record.items() if not self._is_echo(key, value)}
        own = [key for key, value in record.items() if value is not None and _is_content(key)]
        found = [*self._verdicts(record, alone=not own), *_errors(body), *_codes(body), *_counts(body)]
        found += self._messages(body, alone=not own)
        affirmed = _is_affirmed(body)
        weigh = _Weighing(body, has_record=bool(own) or _has_payload(body), affirmed=affirmed)
        signs = [replace(sign, path=(*path, *sign.path)) for sign in weigh(found)]
        return signs + list(self._inside(record, path, affirmed=affirmed, sole=len(own) == 1))

    def _verdicts(self, record: dict[str, Any], *, alone: bool) -> Iterator[Sign]:
        """Flags that are false, and statuses that are no success."""
        small = len(record) <= 2
        for name, value in record.items():
            if isinstance(value, dict | list) or self._is_echo(name, value):
                continue
            only = small and not any(_is_content(other) for other in record if other != name)
            kind = self._flag(name, value, only=only)
            if not kind and self._is_status(name, alone=small):
                kind = self._status_value(name, value, alone=alone, affirmed=_is_affirmed(record))
            if kind:
                yield Sign(kind, (key_of(name),), f"{name}: {value}")

    def _flag(self, name: str, value: Any, *, only: bool) -> Kind | None:
        key = key_of(name)
        if value is True:
            return "failed" if key in listed("writes", "failed") and not self._is_aim(key) else None
        if value is None:
            return "doubtful" if key in FLAGS else None
        is_false = str(value).lower() in ("false", "0", "no", "n")
        return "failed" if is_false and self._is_flag(name, only=only) else None

    def _status_value(self, name: str, value: Any, *, alone: bool, affirmed: bool) -> Kind | None:
        if value is False:
            # A `state` that is false may be a switch that is off.
            return None if name == "state" else "failed"
        if re.fullmatch(r"-\d+|[2-5]\d\d", str(value)):
            return http_sign(int(value))
        if not isinstance(value, str):
            return None
        # A `state` may be a place, and a `result` an id.
        is_code = key_of(name).endswith("status") and _is_unknown_code(value) and value not in self._given
        return self._status(value, alone=alone) or ("doubtful" if is_code and not affirmed else None)

    def _messages(self, body: dict[str, Any], *, alone: bool) -> Iterator[Sign]:
        """A `title` or a `reason` counts only where there is no record or status for it to be part of."""
        affirmed = _is_affirmed(body)
        bare = alone and not affirmed and "status" not in body
        for key, value in body.items():
            is_message = _MESSAGE.fullmatch(key) or (bare and key in MESSAGES)
            if not is_message or key in ERRORS or not (text := text_in(value)):
                continue
            empty = body.keys() == {key, "data"} and body["data"] is None and not affirms(text)
            kind = self._text(text) or ("doubtful" if empty else None)
            if kind and not (kind == "pending" and affirmed):
                yield Sign(kind, (key,), text)

    def _inside(self, record: dict[str, Any], path: KeyPath, *, affirmed: bool, sole: bool) -> Iterator[Sign]:
        for name, value in record.items():
            key = key_of(name)
            if key in ERRORS or _ERROR.search(key) or says(name, "past") or self._is_echo(name, value):
                continue
            wraps = key in listed("wrappers") or key in _ENVELOPES
            if not isinstance(value, dict | list):
                if wraps and value is False and not _STATUS.search(key):
                    yield Sign("doubtful", (*path, key), f"{name}: false")
            elif wraps or self._is_subject(name) or (sole and not affirmed and isinstance(value, dict)):
                yield from self.signs(value, (*path, key))
            elif not affirmed:
                yield from self._beside(value, (*path, key))

    def _beside(self, value: Any, path: KeyPath) -> list[Sign]:
        """Another record's state, such as a parcel's within an order, counts only if it is a failure."""
        rows = [row for row in (value if isinstance(value, list) else [value]) if isinstance(row, dict)]
        return [_doubted(sign) for row in rows for sign in self.signs(row, path) if sign.kind == "failed"]

    def _is_flag(self, name: str, *, only: bool) -> bool:
        """`success`, the tool's own verb as in `paid` from `pay`, or any word for done that stands alone."""
        last = (words(name) or ("",))[-1]
        if last in FLAGS or last in listed("writes", "flags"):
            return len(words(name)) <= 2
        verdict = says(last, "approvals") or (only and says(last, "done") and not _ROWS.fullmatch(last))
        return _is_form(last, self._verb) or (verdict and not (self.opens or self._ends_something))

    def _is_status(self, name: str, *, alone: bool) -> bool:
        """`status`, or `payment_status` from `pay`, but not the `delivery_status` of a paid order."""
        key = key_of(name)
        found = _STATUS.search(key)
        if not found or says(name, "past"):
            return False
        pays = says(name, "money") and says(self.tool, "money")
        return found.start() == 0 or alone or pays or self._is_subject(name)

    def _is_subject(self, name: str) -> bool:
        """Whether a key names what the tool does or makes, as `payment` does for `pay`."""
        first = (words(name) or ("",))[0]
        return any(len(word) > 2 and first.startswith(word) for word in words(self.tool))

    def _is_cut_off(self, text: str) -> bool:
        return says(text, "ended") and not self._ends_something

    def _is_aim(self, word: str) -> bool:
        """Whether a word is the very thing that the tool does, as "declined" is for `decline_offer`."""
        return _is_form(word.lower().strip(".,:!"), self._verb)

    def _is_echo(self, name: str, value: Any) -> bool:
        return name in self.args and self.args[name] == value

    def _awaits(self, *, alone: bool) -> bool:
        """Whether "pending" means not done. A new order or ticket is pending as a matter of course."""
        return not self.opens and (alone or says(self.tool, "money"))

    @cached_property
    def opens(self) -> bool:
        """Whether the tool's success is a request that now waits."""
        starts = says(self._verb, "opening") and (self._verb == "schedule" or not says(self.tool, "money"))
        starts |= says(self.tool, "notices") and not says(self.tool, "money")
        return starts or says(self.tool, "pending") or "request" in words(self.tool)

    def _without_echoes(self, text: str) -> str:
        """A receipt may quote the customer's own words, such as "my payment failed"."""
        for given in self._given:
            if len(given) > 3 and not given.isdecimal():
                text = re.sub(rf"(?<![a-z]){re.escape(given)}(?![a-z])", " ", text, flags=re.IGNORECASE)
        return text.strip()

    @cached_property
    def _given(self) -> list[str]:
        return sorted(_leaves(self.args), key=len, reverse=True)

    @cached_property
    def _verb(self) -> str:
        return next((word for word in words(self.tool) if word not in ("action", "do")), "")

    @cached_property
    def _ends_something(self) -> bool:
        asked = [self.tool, *(given for given in self._given if given.isalpha())]
        return self.undoing or any(says(text, "ending") for text in asked)


@dataclass(frozen=True)
class _Weighing:
    """A record's signs taken together: a failure is certain only if nothing in the record leaves a doubt."""

    body: dict[str, Any]
    has_record: bool
    affirmed: bool

    def __call__(self, found: list[Sign]) -> list[Sign]:
        if all(sign.kind == "pending" for sign in found):
            return found
        notes = {key: text_in(value) for key, value in self.body.items() if _is_note(key)}
        explanation = "; ".join(filter(None, notes.values()))
        kind: Kind = "failed" if self._is_certain(found, explanation) else "doubtful"
        # The flow may tell the failure by any of these, so each is a sign of it.
        causes = {(key,): note for key, note in notes.items() if note} | {s.path: s.cause for s in found}
        return [Sign(kind, path, cause) for path, cause in causes.items()]

    def _is_certain(self, found: list[Sign], explanation: str) -> bool:
        told = "; ".join([explanation, *(sign.cause for sign in found)])
        if self.affirmed or says(told, "unsure", "doubts") or any(sign.kind == "pending" for sign in found):
            return False
        if any(http_sign(int(code)) == "doubtful" for code in re.findall(r": ([345]\d\d)(?=;|$)", told)):
            return False
        denied = any(sign.kind == "failed" and not _is_note(sign.path[0]) for sign in found)
        if denied:
            # A tool that catches every exception reports a time-out in the same way, so it must say why.
            bare = explanation.lower() in ("", *listed("writes", "failed"))
            return bare or says(told, "rejected", "grounds")
        return not self.has_record and says(told, "rejected") and not says(explanation, "done")


def _errors(body: dict[str, Any]) -> Iterator[Sign]:
    for key, value in body.items():
        if (key in ERRORS or _ERROR.search(key) or key == "错误") and not key.startswith("last"):
            text = text_in(value) if not isinstance(value, dict) or _reports(value) else ""
            is_set = value is True or (type(value) is int and value != 0)
            if is_set or (text and not affirms(text) and not _pattern(("harmless",)).fullmatch(text.lower())):
                yield Sign("doubtful", (key,), text or f"{key}: {value}")


def _reports(error: dict[str, Any]) -> bool:
    """An error object may be present and empty, as in `{"code": 0, "message": ""}`."""
    return str(error.get("code")) != "0"


def _codes(body: dict[str, Any]) -> Iterator[Sign]:
    for key, value in body.items():
        if (key in ERROR_CODES or _CODE.fullmatch(key)) and isinstance(value, int | str):
            numeric = re.fullmatch(r"-?\d{1,12}", str(value))
            if kind := _numeric_code(key, int(value), body) if numeric else _named_code(key, str(value)):
                yield Sign(kind, (key,), f"{key}: {value}")


def _named_code(key: str, code: str) -> Kind | None:
    is_error = key in ERROR_CODES and text_in(code) and not affirms(code)
    return "doubtful" if is_error or says(code, "failed", "rejected", "unsure") else None


def _numeric_code(key: str, code: int, body: dict[str, Any]) -> Kind | None:
    if code in _SUCCESS_CODES or ((key, code) == ("code", 1) and _has_payload(body)):
        return None
    if 200 <= code < 300 or code in _HTTP_ERRORS:
        return http_sign(code)
    if _is_affirmed(body) or affirms(" ".join(text_in(body[name]) for name in filter(_is_message, body))):
        return None
    # A `code` with no envelope around it may be a voucher's.
    enveloped = any(_is_message(name) or name in listed("wrappers") for name in body)
    return "doubtful" if key != "code" or enveloped or code < 0 else None


def _counts(body: dict[str, Any]) -> Iterator[Sign]:
    counts = {key: value for key, value in body.items() if _ROWS.fullmatch(key) and type(value) is int}
    if body == {"count": 0}:
        yield Sign("doubtful", ("count",), "count: 0")
    # In a row that has an id, `deleted: 0` is a column.
    is_row = "id" in body and counts.keys() <= {"deleted", "updated", "modified", "changed"}
    if not (any(counts.values()) or is_row):
        yield from (Sign("failed", (key,), f"{key}: 0") for key in counts)


def _is_affirmed(body: dict[str, Any]) -> bool:
    status = body.get("status")
    return any(body.get(flag) is True for flag in FLAGS) or (isinstance(status, str) and affirms(status))


def _is_message(key: str) -> bool:
    return key in MESSAGES or key.endswith(("message", "msg")) or key in ("消息", "提示", "原因")


def _is_note(key: str) -> bool:
    """Whether a key explains a failure."""
    return (
        _is_message(key) or key in ERRORS or key in ERROR_CODES or key == "code" or bool(_ERROR.search(key))
    )


def _is_content(name: str) -> bool:
    """Whether a key holds part of a record, and not the envelope's own fields or an id."""
    key = key_of(name)
    is_own = key in PLUMBING or _is_note(key) or _STATUS.search(key) or _CODE.fullmatch(key)
    return not is_own and kind_of(name) != "id"


def _has_payload(body: dict[str, Any]) -> bool:
    return any(_leaves(body.get(key)) for key in listed("wrappers") if isinstance(body.get(key), dict | list))


def _is_form(word: str, verb: str) -> bool:
    """Whether `word` is the past participle of `verb`."""
    regular = word in (f"{verb}d", f"{verb}ed", f"{verb}{verb[-1:]}ed", f"{verb[:-1]}ied")
    return regular or f"{verb} {word}" in listed("writes", "participles")


def _leaves(value: Any) -> list[str]:
    if isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        return [leaf for item in items for leaf in _leaves(item)]
    return [] if value is None else [str(value)]


def _doubted(sign: Sign) -> Sign:
    return replace(sign, kind="doubtful") if sign.kind == "failed" else sign
