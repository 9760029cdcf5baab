from pathlib import Path

from rasa_sdk import Action

from actions import stock


def action(name):
    class Served(Action):
        def name(self):
            return name

        def run(self, dispatcher, tracker, domain):
            # Real actions open their files by paths within the project.
            assert Path("docs/fines.txt").exists()
            reply = getattr(stock, name)(tracker.slots)
            for message in reply.get("responses", ()):
                dispatcher.utter_message(**message)
            return reply.get("events")

    return Served


Start, Validate = action("action_session_start"), action("validate_title")
Ask, Find, Reserve = action("action_ask_branch"), action("action_find_shelf"), action("action_reserve")
