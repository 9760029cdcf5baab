"""Finding the secrets in what a customer types, and keeping them from a model."""

from cuecard.language.secrets.finder import SecretFinder, TypedSecret
from cuecard.language.secrets.placeholders import Placeholders

__all__ = ["Placeholders", "SecretFinder", "TypedSecret"]
