"""One worker of the bank, with a slow scripted model: `python worker.py DB KEY ORIGIN`. It prints its port."""

import sys

from cuecard import Assistant
from cuecard.app.server import create_app, running
from cuecard.testing.model import ScriptedModel, plan

db, key, origin = sys.argv[1:]
model = ScriptedModel(
    lambda call: plan("StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)"),
    delay=1.5,
)
bank = Assistant.load("bank", on_handoff=lambda handoff: None)
with bank.open(model, db, local_reader=False) as desk, running.listen("127.0.0.1", 0) as listener:
    print(listener.getsockname()[1], flush=True)
    running.server(create_app(desk, key=key, guests=True, origins=[origin])).run([listener])
