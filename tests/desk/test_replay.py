from ruamel.yaml import YAML

from cuecard.desk.cases import as_test
from cuecard.desk.replay import replay
from cuecard.testing.model import ScriptedModel, plan


def test_a_replay_with_another_model_shows_what_differs_and_writes_nothing(shop, desk):
    session = desk.session()
    session.start(), shop.ask(session, 7), shop.yes(session), shop.count(session)
    session.reply_as_human("Hi.")
    before = session.export()
    with ScriptedModel(
        [plan("StartFlow(pay_invoice)", "SetSlot(invoice, 7)"), plan("CancelFlow()")]
    ) as model:
        pairs = list(replay(desk, session.id, desk.assistant, model, local_reader=False))
    assert [pair.same for pair in pairs] == [True, True, True, False, True]
    assert (pairs[2].after.replies[0].text, pairs[4].after.text) == ("Paid as P-7.", "Hi.")
    assert shop.paid == [7] and session.export() == before


def test_a_replay_does_not_retry_an_idempotent_write(shop, worker):
    desk, shop.after_paying = worker(shop.assistant(idempotent=True)), lambda: 1 / 0
    session = desk.session()
    shop.ask(session, 7), shop.yes(session)
    calls = len(shop.keys)
    pairs = list(replay(desk, session.id, desk.assistant, recorded=True))
    assert pairs[1].after.replies[0].response == "utter_outcome_unknown" and len(shop.keys) == calls


def test_a_test_case_says_what_it_could_not_keep(shop, desk):
    session = desk.session()
    session.send("use zq7431", commands=["StartFlow(change_pin)", "SetSlot(pin, zq7431)"])
    shop.yes(session), session.take_over(), shop.count(session)
    text, warnings = as_test(desk, session.id)
    assert "zq7431" not in text and len(YAML().load(text)["test_cases"][0]["steps"]) == 4
    assert "test value" in warnings[0]
