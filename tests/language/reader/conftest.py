from datetime import UTC, datetime
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from cuecard.assistant import locate
from cuecard.definition.model import Definition
from cuecard.language.embeddings import embedder_for
from cuecard.language.reader import Reader
from cuecard.language.situation import Situation

HERE = Path(__file__).parent


class Ear:
    """A reader, with a short way to say where the conversation stands. Today is a Monday."""

    def __init__(self, path):
        self.definition = Definition(**YAML(typ="safe").load(path))
        self.reader = Reader(self.definition, embedder_for(self.definition.language))

    def at(self, flow=None, asked=None, values=None, **keys):
        steps = self.definition.collects(flow) if flow else {}
        slots = {name: None for name in steps if name != "confirm"} | (values or {})
        now, locale = datetime(2025, 3, 3, 9, tzinfo=UTC), self.definition.language
        return Situation(now, locale, flow, asked, confirming=asked == "confirm", slots=slots, **keys)

    def read(self, message, situation=None):
        return self.reader.read(message, situation or self.at())

    def row(self, message, situation):
        verdict = self.reader.consent(message, situation)
        return "plain" if verdict.plain else "vetoed" if verdict.veto else "open"

    def __call__(self, message, situation=None):
        return " ".join(map(str, self.read(message, situation).commands))


@pytest.fixture(scope="session")
def bank():
    return Ear(locate("bank") / "assistant.yml")


@pytest.fixture(scope="session")
def trips():
    return Ear(HERE / "trips.yml")


@pytest.fixture(scope="session")
def school():
    return Ear(HERE / "school.yml")


@pytest.fixture(scope="session")
def travel():
    return Ear(HERE / "travel.yml")


@pytest.fixture(scope="session")
def confirming(bank):
    values = {"recipient": "Mia", "amount": 50, "account": "checking"}
    return bank.at("transfer_money", "confirm", values, said="Send $50.00 to Mia from your checking account?")
