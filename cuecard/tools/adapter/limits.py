"""How large a result may be."""

from cuecard.core.errors import UnreadableError

MAX_CHARACTERS = 20_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 32


def too_large(limit: str) -> UnreadableError:
    """The refusal of a result that is over `limit`."""
    return UnreadableError(f"The result is over the limit of {limit}. Page or filter it in the tool.")
