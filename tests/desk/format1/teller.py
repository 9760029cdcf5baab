"""An assistant whose write is a guideline's call. Run with ad6efd0 on the path, it writes teller.sql.gz."""

import tempfile
from datetime import UTC, datetime

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan


def teller(writes, db):
    def pay(to: str, amount: int):
        writes.append((to, amount))

    def model(call):
        asked = plan('CallTool(pay, {"to": "Li", "amount": 50})', guidelines=["pay"])
        return asked if call.task == "plan" else {"draft": None}

    rule = {"condition": "They want to pay.", "action": "Pay.", "tools": ["pay"]}
    assistant = Assistant(tools=[pay], guidelines={"pay": rule})
    return assistant.open(ScriptedModel(model), db, clock=lambda: datetime(2026, 3, 2, tzinfo=UTC))


if __name__ == "__main__":
    from make import dump, save

    with tempfile.TemporaryDirectory() as folder:
        with teller([], path := f"{folder}/teller.db") as desk:
            desk.session("waiting").send("pay Li 50")
            desk.session("paid").send("pay Li 50")
            desk.session("paid").send("yes")
        save("teller.sql.gz", dump(path))
