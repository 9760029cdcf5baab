import json

import numpy as np
import pytest

from cuecard import Assistant
from cuecard.app.learn import learn
from cuecard.learning import clusters as clustering
from cuecard.learning.gaps import find_gaps
from cuecard.learning.masks import ExampleMasker, without_values

LOST = {"commands": ["CannotHandle()"]}


@pytest.fixture
def desk():
    with Assistant.load("bank").open() as desk:
        yield desk


def gaps_of(desk):
    return find_gaps(desk.db, desk.assistant.resources.embedder)


def test_requests_are_grouped_and_counted_by_turn_and_customer(desk):
    assert gaps_of(desk).found == []
    for customer, text in [
        ("a", "can I get a mortgage"),
        ("a", "can I get a mortgage"),
        ("b", "I want to apply for a mortgage"),
        (None, "how do I get a mortgage?"),
        ("c", "I want to buy bitcoin"),
        ("d", "can I buy bitcoin here"),
        *[("e", "my dog has run away")] * 3,
    ]:
        desk.session(customer=customer).send(text, **LOST)
    desk.session().send("what is my balance", commands=["StartFlow(check_balance)"])
    desk.session().send("/StartFlow(mortgage)")
    gaps = gaps_of(desk)
    assert gaps.turns == 9 and [(gap.turns, gap.customers) for gap in gaps.found] == [(4, 3), (2, 2)]
    assert "can I get a mortgage" in gaps.found[0].examples


def test_only_the_unanswered_part_of_a_message_is_listed(desk):
    commands = ["StartFlow(check_balance)", "SearchAndReply()", "Quote(do you sell gold)"]
    for _ in range(2):
        desk.session().send("show my balance, and do you sell gold", commands=commands)
    assert [gap.examples for gap in gaps_of(desk).found] == [["do you sell gold"]]


def test_the_command_lists_them_even_with_too_little_to_learn_from(tmp_path, capsys):
    db, out = str(tmp_path / "sessions.db"), tmp_path / "bank.learned"
    with Assistant.load("bank").open(db=db) as desk:
        for _ in range(2):
            desk.session().send("can I get a mortgage\x1b", **LOST)
    learn("bank", db, out)
    shown = capsys.readouterr().out
    assert "2 customers, 2 messages\n      can I get a" in shown and "\x1b" not in shown
    learn("bank", db, out, as_json=True)
    assert json.loads(capsys.readouterr().out)["gaps"]["found"][0]["customers"] == 2


def test_examples_hold_nothing_of_the_customer(desk):
    for id in "ab":
        session = desk.session(customer={"id": f"c-{id}", "name": "Rose"})
        session.send("pay sunny", commands=["StartFlow(transfer_money)", "SetSlot(recipient, sunny)"])
        session.send("rose and sunny want a loan, card 4111 1111 1111 1111", **LOST)
    assert gaps_of(desk).found[0].examples == ["*** and *** want a loan, card ***"]


@pytest.mark.parametrize(
    ("language", "text", "shown"),
    [
        ("en", "mail a.b@example.com, or call +44 20 7946 0018.", "mail ***, or call ***."),
        ("en", "lend Grace Hill five hundred, or okonkwo £３０", "lend ***, or ***"),
        ("en", "see https://example.com/me about my loan", "see *** about my loan"),
        ("es", "quiero una hipoteca para Lucía y para nwosu", "quiero una hipoteca para *** y para ***"),
        ("zh", "我是王建国，想贷款三万元，电话13800138000", "我是***,想贷款***,电话***"),
        ("ja", "田中です", "***"),
    ],
)
def test_names_addresses_and_figures_are_masked(language, text, shown):
    text = without_values(text, [])
    assert ExampleMasker([("a", text)], language).masked(text) == shown


def test_a_word_that_no_dictionary_has_is_shown_once_three_customers_use_it():
    said = [(customer, "add monzopay") for customer in "aab"]
    assert ExampleMasker(said, "en").masked("add monzopay") == "add ***"
    assert ExampleMasker([*said, ("c", "monzopay?")], "en").masked("add monzopay") == "add monzopay"


def test_vectors_beyond_the_sample_join_their_groups(monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLE", 40)
    chance = np.random.default_rng(1)
    truth = np.array([*chance.integers(0, 6, 3000), 6, 6, 6])
    vectors = np.eye(32)[truth] + chance.normal(0, 0.05, (len(truth), 32))
    labels = clustering.clusters(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 0.55)
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == 7
