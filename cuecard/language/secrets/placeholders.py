"""A model is shown `[card #1]` in place of what the customer typed, and may give that as a value."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.masking import Masker, label_of, unlabelled
from cuecard.language.secrets.cues import SHORTEST_CODE
from cuecard.language.secrets.finder import MAYBE
from cuecard.language.secrets.held import HeldSecret

_PLACEHOLDER = re.compile(r"\[([\w-]+ #\d+)\]")


class Placeholders:
    """For one question to a model. Of the turn's `secrets`, it hides those that the customer typed.

    The `earlier` ones, which the prompt has only as `***`, are offered too.
    """

    def __init__(self, secrets: Iterable[str], earlier: Sequence[HeldSecret] = ()) -> None:
        self._earlier = earlier
        self.used: list[str] = []
        """The secrets whose placeholders the answer had."""
        self._typed = [secret for secret in dict.fromkeys(secrets) if _is_hidden(secret)]
        self._names: dict[str, str] = {}

    def hide(self, prompt: list[BaseMessage]) -> list[BaseMessage]:
        """The prompt without them. Its static part, the system message, has nobody's words."""
        if not (self._typed or self._earlier):
            return prompt
        masker = Masker(self._typed)
        texts = [m.text if m.type == "system" else masker.replace(m.text, self._name) for m in prompt]
        for held in self._earlier:
            quote = masker.hide(held.before) + self._name(held.secret) + masker.hide(held.after)
            texts[-1] += "\n" + _wording("earlier").format(quote=json.dumps(quote, ensure_ascii=False))
        if self._names:
            texts[-1] += "\n" + _wording("note").format(
                names=", ".join(f"[{name}]" for name in self._names.values())
            )
        return [m.model_copy(update={"content": text}) for m, text in zip(prompt, texts, strict=True)]

    def resolve(self, answer: Any) -> Any:
        """The model's JSON with each placeholder's value back in its place."""
        secrets = {name: secret for secret, name in self._names.items()}

        def value(name: str) -> str | None:
            if name not in secrets:
                return None
            self.used.append(secrets[name])
            return unlabelled(secrets[name])

        def resolved(part: Any) -> Any:
            if isinstance(part, dict):
                return {key: resolved(item) for key, item in part.items()}
            if isinstance(part, list):
                return list(map(resolved, part))
            if not isinstance(part, str):
                return part
            return value(part) or _PLACEHOLDER.sub(lambda found: value(found[1]) or found[0], part)

        return resolved(answer) if secrets else answer

    def _name(self, secret: str) -> str:
        return f"[{self._names.setdefault(secret, f'{label_of(secret)} #{len(self._names) + 1}')}]"


def _is_hidden(secret: str) -> bool:
    """Four digits that only may be a PIN are more often a year or an amount, which the model must read."""
    kind = label_of(secret)
    return kind is not None and (kind != MAYBE or len(unlabelled(secret)) > SHORTEST_CODE)


@cache
def _wording(name: str) -> str:
    return Path(__file__).with_name(f"{name}.txt").read_text("utf-8").strip()
