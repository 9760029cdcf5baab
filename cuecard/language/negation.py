"""The words that deny what follows them, wherever they stand."""

from cuecard.language.wording import wording


def negations(locale: str, *, contracted: bool = True) -> list[str]:
    """A language's negations. `contracted=False` leaves out those such as "don't"."""
    words = wording(locale, "negation")
    return [*words["plain"], *(words["contracted"] if contracted else ())]
