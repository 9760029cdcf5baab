import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from cuecard import Assistant
from cuecard.app.cli import main
from cuecard.core.errors import CuecardError, ModelError
from cuecard.desk.archive import Archive
from cuecard.learning import file as learned_file
from cuecard.learning.file import Learned
from cuecard.learning.ledger import LearningLedger
from cuecard.learning.reader import may_take
from cuecard.learning.traffic import read_traffic
from cuecard.learning.wording import fingerprint
from cuecard.testing import ScriptedModel, plan
from tests.learning.till import FEES, HOURS, NAMES, NOW, YAML, YES, Labels, store, traffic, write

PAYMENT = "bung Ottoline 42 smackers"


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("till"))
    assistant, db = Assistant.load(folder), folder / "past.db"
    store(assistant, db, traffic())
    return SimpleNamespace(folder=folder, db=db, assistant=assistant, found=assistant.learn(db))


def reader_of(assistant, message, **options):
    with assistant.open(Labels().means("CannotHandle()"), **options) as desk:
        return desk.session().send(message).reader


def changed(taught, tmp_path, yaml):
    shutil.copy(taught.found.file, write(tmp_path, yaml))
    return Assistant.load(tmp_path)


def test_what_customers_often_say_takes_no_model_call(taught):
    assert reader_of(Assistant.load(taught.folder, learned=False), PAYMENT) == "model"
    with ScriptedModel() as model, Assistant.load(taught.folder).open(model) as desk:
        session = desk.session()
        assert session.send(FEES).text == "It is free."
        turn = session.send(PAYMENT)
    assert (turn.reader, turn.model_calls, turn.text) == ("learned", 0, "Send 42 to Ottoline?")
    assert turn.commands == ["StartFlow(pay)", "SetSlot(payee, Ottoline)", "SetSlot(amount, 42)"]


def test_it_tells_what_it_takes_on_held_out_customers(taught):
    found = taught.found
    assert (found.messages, found.customers, found.agreement) == (120, 30, 1)
    assert 0.7 <= found.share <= 0.75 and found.calls_saved == pytest.approx(97 * found.share)


@pytest.mark.parametrize(
    "message",
    [
        "my husband has died",
        f"{FEES} and {HOURS}",
        f"{PAYMENT} unless he has been paid already",
        "4111 1111 1111 1111 whats the damage",
    ],
)
def test_a_message_unlike_the_traffic_goes_to_the_model(taught, message):
    assert reader_of(taught.assistant, message) == "model"


def test_it_is_off_with_the_local_reader(taught):
    assert reader_of(taught.assistant, FEES, local_reader=False) == "model"


def test_a_yes_that_every_customer_has_given_is_still_not_learned(taught):
    with taught.assistant.open(Labels().means("CannotHandle()")) as desk:
        session = desk.session()
        session.send(PAYMENT)
        turn = session.send(YES)
    assert (turn.reader, turn.tool_calls) == ("model", [])
    assert b"SetSlot(confirm" not in taught.found.file.read_bytes()


def test_the_file_has_no_name_number_or_rare_word(taught):
    model, content = Learned.read(taught.found.file).model, taught.found.file.read_bytes().lower()
    features = {*model.classifier.features.tolist(), *model.tagger.features.tolist()}
    assert fingerprint("smackers") in model.known and fingerprint("word smackers") in features
    for word in [*map(str.lower, NAMES), *map(str, range(7301, 7331)), "kumquat"]:
        assert word.encode() not in content and fingerprint(word) not in model.known
        assert features.isdisjoint(fingerprint(f"{kind} {word}") for kind in ("word", "word 0", "heard"))


def test_a_file_is_written_as_it_was_read(taught, tmp_path):
    learned = Learned.read(taught.found.file)
    assert np.array_equal(
        learned.model.classifier.hidden, taught.assistant.resources.learned.model.classifier.hidden
    )
    assert learned.model.trust == taught.assistant.resources.learned.model.trust != {}
    assert learned.id == taught.assistant.resources.learned.id


def test_a_changed_answer_goes_to_the_model_and_the_others_do_not(taught, tmp_path):
    assistant = changed(taught, tmp_path, YAML.replace("It is free.", "It costs 2."))
    assert "answer fees" in str(*assistant.warnings)
    assert [reader_of(assistant, m) for m in (FEES, HOURS, PAYMENT)] == ["model", "learned", "learned"]


def test_a_removed_answers_questions_do_not_slide_to_another(taught):
    assistant = Assistant.load(taught.folder)
    assistant.remove_response("fees")
    assert reader_of(assistant, FEES) == "model"


def test_a_changed_slot_voids_its_flow(taught, tmp_path):
    assistant = changed(taught, tmp_path, YAML.replace("amount: int", "amount: float"))
    assert [reader_of(assistant, m) for m in (FEES, PAYMENT)] == ["learned", "model"]


def test_a_message_near_a_new_answer_goes_to_the_model(taught, tmp_path):
    assistant = changed(
        taught,
        tmp_path,
        YAML + "  claims: {text: Send a photo., examples: [How bad is the damage to my parcel?]}\n",
    )
    assert [reader_of(assistant, m) for m in (FEES, HOURS)] == ["model", "learned"]


def test_turns_stored_under_an_older_answer_teach_only_to_ask_the_model(taught, tmp_path):
    resources = changed(taught, tmp_path, YAML.replace("It is free.", "It costs 2.")).resources
    with Archive(taught.db) as archive:
        examples = read_traffic(archive.db, resources.for_dialogue, resources.catalogue).examples
    assert {(e.message, *e.patterns) for e in examples if e.message in (FEES, HOURS)} == {
        (FEES,),
        (HOURS, "Reply(hours)"),
    }


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[: len(b) // 2],
        lambda b: b[:-999] + bytes([b[-999] ^ 1]) + b[-998:],
        lambda b: b.replace(b"\n", b"\r\n"),
        lambda b: b"version https://git-lfs.github.com/spec/v1\n",
    ],
    ids=["empty", "cut short", "a bit changed", "line ends changed", "an LFS pointer"],
)
def test_a_damaged_file_is_a_warning_and_is_not_used(taught, tmp_path, damage):
    (write(tmp_path) / "assistant.learned").write_bytes(damage(taught.found.file.read_bytes()))
    assistant = Assistant.load(tmp_path)
    assert "assistant.learned is damaged" in str(*assistant.warnings) and assistant.resources.learned is None


def test_a_file_of_another_format_or_another_embedder_is_not_used(taught, monkeypatch):
    other = Assistant.load(taught.folder, embeddings=DeterministicFakeEmbedding(size=384))
    assert "another embedding model" in str(*other.warnings) and other.resources.learned is None
    for own, maker in ((0, "a newer"), (99, "an older")):
        monkeypatch.setattr(learned_file, "FORMAT", own)
        assert f"from {maker} cuecard" in str(*Assistant.load(taught.folder).warnings)


def test_with_too_little_traffic_it_takes_nothing_and_says_so(tmp_path, capsys):
    store(Assistant.load(write(tmp_path)), tmp_path / "past.db", [[(FEES, "Reply(fees)")]] * 2)
    with pytest.raises(SystemExit) as exit:
        main(["learn", str(tmp_path), "--db", str(tmp_path / "past.db")])
    assert exit.value.code == 0 and "It takes nothing" in capsys.readouterr().out
    assert not (tmp_path / "assistant.learned").exists()


def test_it_never_writes_over_another_kind_of_file(taught):
    before = taught.db.read_bytes()
    with pytest.raises(CuecardError, match="exists and is no learned file"):
        taught.assistant.learn(taught.db, taught.db)
    assert taught.db.read_bytes() == before


def test_turns_that_were_put_in_doubt_are_left_out(tmp_path):
    assistant, db = Assistant.load(write(tmp_path)), tmp_path / "past.db"
    payment = (PAYMENT, "StartFlow(pay)", "SetSlot(payee, Ottoline)", "SetSlot(amount, 42)")
    store(assistant, db, [
        [("rated", "Reply(fees)")],
        [("disputed", "Reply(fees)"), ("that's wrong", "Reply(hours)")],
        [payment, ("I said 24", "SetSlot(amount, 24)")],
        [("cancelled", "StartFlow(pay)"), ("not that", "CancelFlow()")],
        [("refused", "StartFlow(pay)", "SetSlot(payee, Nobody)")],
    ])  # fmt: skip
    with assistant.open(db=db) as desk:
        desk.session("000").rate(1, False)
        found = read_traffic(desk.db, assistant.resources.for_dialogue, assistant.resources.catalogue)
    assert [example.message for example in found.examples] == ["that's wrong", "I said 24", "not that"]
    assert found.left_out == {"put in doubt": 5}


def test_small_talk_is_learned_but_taken_only_with_a_set_reply_and_no_consent_waiting(tmp_path):
    assistant, db = Assistant.load(write(tmp_path)), tmp_path / "past.db"
    resources, remark = assistant.resources, "my ferret won a rosette"
    store(assistant, db, [[(remark, "ChitChat()")]])
    with Archive(db) as archive:
        [example] = read_traffic(archive.db, resources.for_dialogue, resources.catalogue).examples
    assert example.patterns == ["ChitChat()"]
    assert [
        may_take(resources.for_dialogue, resources.reader, example.commands, message, asked)
        for message, asked in (("thanks", None), (remark, None), ("thanks", "confirm"))
    ] == [True, False, False]


def test_a_kind_that_drifts_goes_back_to_the_model_and_stays_there(taught, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("cuecard.nodes.learned.CHECKED_SHARE", 1)
    db = tmp_path / "live.db"
    with taught.assistant.open(Labels().means("Reply(hours)"), db) as desk:
        for message in (HOURS, *[FEES] * 4):
            session = desk.session()
            turn = session.send(message)
            state = session.state()
            assert LearningLedger(desk.db).checking.wait(float(10**9))
            assert (turn.reader, turn.model_calls, session.state()) == ("learned", 0, state)
        assert desk.session().send(FEES).reader == "model"
    monkeypatch.undo()
    monkeypatch.setattr("cuecard.nodes.learned.CHECKED_SHARE", 0)
    assert [reader_of(Assistant.load(taught.folder), m, db=db) for m in (FEES, HOURS)] == ["model", "learned"]
    with pytest.raises(SystemExit):
        main(["report", "--db", str(db), "--json"])
    assert [[*each.values()] for each in json.loads(capsys.readouterr().out)["learned"]] == [
        ["every kind", 5, 1, False], ["Reply(fees)", 4, 0, True], ["Reply(hours)", 1, 1, False]
    ]  # fmt: skip


def test_a_check_hides_secrets_and_its_failure_costs_the_customer_nothing(taught, tmp_path, monkeypatch):
    monkeypatch.setattr("cuecard.nodes.learned.CHECKED_SHARE", 1)
    model = ScriptedModel([plan("CannotHandle()"), ModelError("down")])
    with taught.assistant.open(model, tmp_path / "live.db", clock=lambda: NOW) as desk:
        session, ledger = desk.session(), LearningLedger(desk.db)
        session.send("my card is 4111 1111 1111 1111")
        turn = session.send(FEES)
        assert ledger.checking.wait(float(10**9)) and ledger.checks(NOW) == []
    assert (turn.text, turn.errors) == ("It is free.", [])
    assert FEES in model.calls[1].prompt and "4111 1111" not in model.calls[1].prompt
