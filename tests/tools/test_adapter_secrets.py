"""Secrets in results, and in what the host gives, that nobody has declared."""

import json
from datetime import UTC, datetime

import pytest
from pydantic import BaseModel

from cuecard import Result, tool
from cuecard.core.masking import secrets_of
from cuecard.language.embeddings import embedder_for
from cuecard.testing import ScriptedModel, plan
from cuecard.tools.adapter import Adapter
from cuecard.tools.calibrator import Calibrator
from tests.transcript import define

NOW = datetime(2031, 3, 14, tzinfo=UTC)
CARD, CODE = "4242424242424242", "739154826"


def copies(result, model=None):
    """All that is stored or shown of a result, and the secrets by which later copies are masked."""
    adapter = Adapter(model)
    seen = adapter.adapt(result, now=NOW)
    shown = [field.shown for field in seen.fields]
    return str(
        [adapter.storable(seen), adapter.masked(seen.data), shown, seen.error, seen.problems]
    ), secrets_of(seen)


def test_a_key_counts_by_its_words_however_they_are_spelled():
    keys = "cvv2 ccNum CARDNO card_numbers credit_card idNo sms_code pinCode PIN_BLOCK token 2fa_code userpassword"
    for key in [
        *keys.split(),
        "numero_de_tarjeta",
        "mot_de_passe",
        "Kartennummer",
        "银行卡",
        "卡號",
        "暗証番号",
    ]:
        text, secrets = copies({key: CODE})
        assert CODE not in text and secrets == [CODE], key


@pytest.mark.parametrize(
    "result",
    [
        {"cards": [{"brand": "Visa", "number": CODE}]},
        {"sms": {"code": CODE}},
        {"otp": {"value": CODE, "expires_in": 300, "status": "sent"}},
        {"fields": [{"name": "city", "value": "Hull"}, {"name": "card_no", "value": CODE}]},
        {"document": {"type": "passport", "number": CODE}},
        {"columns": ["city", "pin"], "rows": [["Hull", CODE]]},
        [["city", "pin"], ["Hull", CODE]],
        {"headers": [["Accept", "json"], ["X-Api-Key", CODE]]},
        {"id_type": "national_id", "id_value": CODE},
        {"next_page": 2, "access_token": CODE},
        {"member": {"card": CODE}},
        {"body": json.dumps({"card": {"no": CODE}})},
        {"sms": f"Your password is {CODE}."},
        {"sms": f"Use {CODE} to sign in", "otp": CODE},
        {"order": f"paid with {CARD} today"},
        {"from": int(CARD)},
        {"card_id": CARD},
    ],
)
def test_a_value_counts_by_its_parent_its_neighbour_or_its_own_form(result):
    text, secrets = copies(result)
    assert CODE not in text and CARD not in text and secrets in ([CODE], [CARD])


@pytest.mark.parametrize(
    "result",
    [
        {"credit_card": "Visa", "card": True, "bank_card": "4242", "token": "USDC", "pin": False},
        {"card": "credit_card_9513926", "gift_card": "gift_card_123", "card_no": "**** **** **** 4242"},
        {"card": {"id": "91827364", "last4": "4242", "limit": 10000000}},
        {"next_page_token": "CiAKGjBp", "page": {"token": "a1b2c3d4"}, "offer_token": "a1b2c3d4"},
        {"loyalty_card_no": CODE, "会员卡号": CODE, "boarding_pass": CODE, "japan": CODE},
        {"order_no": CARD, "tracking": {"number": CARD}, "barcode": int(CARD), "id": CARD},
        {"city": "Pune", "pin_code": "411001", "has_password": "yes"},
        {"address": {"pinCode": "411001"}, "columns": ["city", "pin"]},
        {"field": "password", "code": "too_short", "help": "The password is mandatory. Error code 4001."},
    ],
)
def test_what_a_template_or_a_later_call_needs_stays(result):
    assert Adapter().masked(result) == result and copies(result)[1] == []


def test_a_secret_is_not_kept_with_an_error_or_a_problem():
    class Account(BaseModel):
        name: str
        pin: int

    assert CODE not in copies({"success": False, "error": f"Wrong: {CODE}", "otp": CODE})[0]
    assert CODE not in copies({"name": "Li", "pin": f"x{CODE}"}, Account)[0]


def test_the_model_reads_what_stands_around_a_secret():
    rows = [{"name": "otp", "value": CODE}, {"name": "city", "value": "Hull"}]
    seen = Adapter().adapt({"memo": f"rent from {CARD}", "rows": rows}, now=NOW)
    text = Calibrator(embedder_for("en")).focus(seen, "What was it for?").text
    assert "rent from ***" in text and "Hull" in text and CODE not in text


CODES = """
flows:
  later: {description: Send a code later., steps: [{action: later}]}
responses:
  utter_code: Your code is {otp}.
  utter_known: "{std.variables.sms_code} and {std.customer.card.number}"
"""


@tool(read_only=True)
def later():
    return Result(say="Soon.", reminders=[{"say": "utter_code", "values": {"otp": CODE}}])


def test_the_customer_gets_what_the_host_gave_and_no_record_or_prompt_does():
    model, told = ScriptedModel(lambda call: plan("ChitChat()", draft="Hello.")), []
    assistant = define(CODES, later, on_variables=lambda context: {"api_key": "k-771204"})
    with assistant.open(model, local_reader=False) as desk:
        session = desk.session(
            customer={"id": "c1", "card": {"number": CARD}}, variables={"sms_code": "628491"}
        )
        told += [
            session.notify("utter_code", values={"otp": "550918"}).text,
            session.notify("utter_known").text,
        ]
        session.send("/StartFlow(later)")
        session.send("how are you today")
        kept = str([session.export()["turns"], session.reminders(), [call.prompt for call in model.calls]])
    assert told == ["Your code is 550918.", f"628491 and {CARD}"]
    assert "sms_code" in kept
    assert [secret for secret in ("550918", "628491", "771204", CARD, CODE) if secret in kept] == []
