"""How well a flow's own words cover a clause. Likeness alone cannot tell "block" from "unblock"."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from cuecard.language.reader.filling import fill
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Token
from cuecard.language.reader.placing import Setting


class Fit:
    def __init__(self, source: MessageText, tokens: Sequence[Token], form: FlowForm) -> None:
        self.tokens, self.form, self._lexicon = tokens, form, source.lexicon
        self.filling = fill(source, tokens, Setting(form))
        self.verbs = [at for at, t in enumerate(tokens) if at not in self.filling.used and self._is_verb(t)]
        """Where the flow's action is named."""
        self.left = [t for t in self.filling.left if not (t.has("negator", "refusal") and t.stem in form.own)]
        self._nouns = form.purpose - form.verbs

    def _is_verb(self, token: Token) -> bool:
        if token.carrier and not token.has("wanted", "change", "request"):
            return False
        compound = not (token.word.isascii() or token.name) and self.form.knows(token, self._lexicon)
        return token.stem in self.form.verbs or (
            compound and self._lexicon.stem(token.word[0]) in self.form.verbs
        )

    @property
    def specific(self) -> bool:
        """It says more than a verb that many things could follow."""
        return bool(self.filling.commands) or len({token.stem for token in self.tokens} & self.form.own) > 1

    @property
    def orders(self) -> bool:
        """Its verb comes before its noun, as in "set an alarm" and not as in "are my alarms set"."""
        return bool(self.verbs) and not any(
            token.stem in self._nouns for token in self.tokens[: self.verbs[0]]
        )

    @property
    def wants(self) -> bool:
        """It asks for the thing that the flow gets, as in "I need a taxi"."""
        others = [token for token in self.left if token.stem not in self._lexicon.obtaining]
        named = any(
            word.stem in self._nouns and not before.has("owning") for before, word in pairwise(self.tokens)
        )
        return self.form.obtains and named and len(others) < 2

    @property
    def evident(self) -> bool:
        """Its values leave little doubt, as in "50 to Mia", though no example is close."""
        values = len(self.filling.commands)
        if self.verbs:
            return bool(values) or self.refused
        return values > 1 and len(self.left) <= 2 and not self.filling.loose

    @property
    def answers(self) -> bool:
        """Taken as a question, it may be answered by running the flow."""
        return not self.form.confirms or (
            bool(self.verbs) and any(token.has("how_to") for token in self.tokens)
        )

    @property
    def opposed(self) -> bool:
        """It asks for the reverse, as "unblock my card" and "Mia sent me 50" do."""
        lexicon = self._lexicon
        objects = [token.word for at in self.verbs for token in self.tokens[at + 1 : at + 2]]
        if (
            any("person" in blank.roles for blank in self.form.blanks.values())
            and set(objects) & lexicon.inward
        ):
            return True
        adds = any("add" in lexicon.marks.get(verb, ()) for verb in self.form.verbs)
        if adds and not self.verbs and any(token.has("remove") for token in self.left):
            return True
        words = [(token.word, prefix) for token in self.left for prefix in lexicon.opposites]
        return any(w.startswith(p) and lexicon.stem(w.removeprefix(p)) in self.form.own for w, p in words)

    @cached_property
    def refused(self) -> bool:
        """It names the flow to say that it is not wanted."""
        own = self.form.own
        if any(token.has("cancel") and token.stem not in own for token in self.tokens):
            return True
        # "I can't find my card" denies something else, and an author's example may itself be a refusal.
        refuses = any(token.has("refusal") and token.stem not in own for token in self.tokens)
        denied = False
        for at, token in enumerate(self.tokens):
            if denied and (
                at in self.verbs
                or (
                    refuses
                    and token.stem in own
                    and not token.carrier
                    and not token.has("negator", "refusal")
                )
            ):
                return True
            denied = token.has("negator", "refusal") or (denied and token.carrier and not token.has("stop"))
        return refuses and not self.verbs
