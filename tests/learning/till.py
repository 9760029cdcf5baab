"""A small assistant whose customers talk in a slang that the local reader's rules leave to the model."""

from datetime import UTC, datetime
from itertools import permutations

from cuecard.testing import ScriptedModel, plan

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
YAML = """
slots: {payee: text, amount: int, confirm: bool}
flows:
  pay:
    description: Send money to someone.
    steps:
      - collect: payee
      - collect: amount
      - {collect: confirm, confirms: true, next: [{if: slots.confirm, then: send}, {else: END}]}
      - {id: send, action: send}
responses:
  utter_ask_payee: To whom?
  utter_ask_amount: How much?
  utter_ask_confirm: Send {amount} to {payee}?
  fees: {text: It is free., examples: [What are your fees?]}
  hours: {text: We never close., examples: [When are you open?]}
"""
TOOLS = "def send(payee: str, amount: int):\n    return {'sent': True}\n"
NAMES = [
    f"{a}{b}"
    for a in ("Zel", "Quor", "Vim", "Xan", "Brol", "Thes")
    for b in ("dra", "vik", "mund", "ette", "ix")
]
FEES, HOURS, YES = "whats the damage", "lights still on guv", "sling it"


class Labels(ScriptedModel):
    """A model that gives the commands which were set last."""

    def __init__(self):
        answer = {}
        super().__init__(
            lambda call: answer["plan"] if call.task == "plan" else {"draft": "Hm.", "verdicts": []}
        )
        self.metadata = {"answer": lambda *commands, **keys: answer.update(plan=plan(*commands, **keys))}

    def means(self, *commands, **keys):
        self.metadata["answer"](*commands, **keys)
        return self


def write(folder, yaml=YAML):
    folder.mkdir(exist_ok=True)
    (folder / "assistant.yml").write_text(yaml, "utf-8")
    (folder / "tools.py").write_text(TOOLS, "utf-8")
    return folder


def store(assistant, db, conversations):
    """Each conversation is a list of a message and its commands. Gives the sessions' turns."""
    model = Labels()
    with assistant.open(model, db, local_reader=False, clock=lambda: NOW) as desk:
        for conversation in conversations:
            session = desk.session(f"{len(desk.sessions(limit=None)):03}")
            for message, *commands in conversation:
                model.means(*commands)
                session.send(message)


def traffic():
    for number, name in enumerate(NAMES):
        amount = 7301 + number
        payment = (
            f"bung {name} {amount} smackers",
            "StartFlow(pay)",
            f"SetSlot(payee, {name})",
            f"SetSlot(amount, {amount})",
        )
        parts = [
            [(FEES if number else f"{FEES} kumquat", "Reply(fees)")],
            [(HOURS, "Reply(hours)")],
            [payment, (YES, "SetSlot(confirm, true)")],
        ]
        yield [turn for part in [*permutations(parts)][number % 6] for turn in part]
