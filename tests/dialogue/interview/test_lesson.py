import json

import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan

LESSON = [
    (
        None,
        "Hi there! I'm Quill, and today we're going to write an acrostic poem together. What's your name?",
    ),
    (
        "maya",
        "Lovely to meet you, Maya! In an acrostic, the first letter of each line spells a word. For"
        " RAIN: Running down the window / All the afternoon / Into silver puddles / Now we splash. "
        "Which word would you like?",
    ),
    (
        "tiger",
        "TIGER is a great choice! It has five letters, so your poem will have 5 lines. What could "
        "your first line be? It starts with T.",
    ),
    (
        "tigers are big",
        'Nice start! "Tigers are big" begins with T. Line 2 starts with I. Think of words like In, '
        "Into or Icy. Where does your tiger live?",
    ),
    (
        "in the jungle they hide",
        "Wonderful! Two lines done, three to go. Next is G. What sound does a tiger make?",
    ),
    (
        "do you like minecraft",
        "Minecraft sounds fun! Let's get back to our tiger. Try a G word, such as Growling, Golden or Giant.",
    ),
    (
        "growling all night",
        "Ooh, I can hear it! Now the fourth line, with E. Think about its Eyes or its Ears. Take a "
        "minute to think.",
    ),
    (
        "eyes like fire",
        "That's called a simile, Maya. Well done! One more letter: R. How does your tiger move?",
    ),
    (
        "running fast",
        "You did it! Here is your poem:\nTigers are big\nIn the jungle they hide\nGrowling all night\n"
        "Eyes like fire\nRunning fast\nWhich one line could we make even stronger?",
    ),
    (
        "the first one",
        'Good pick. "Big" is fine, but can you find 2 or 3 more exciting words? We have one turn left.',
    ),
    ("tigers are enormous", "Enormous is a super word! T-I-G-E-R: all five lines work. Goodbye, Maya!"),
]
POEM = "Tigers are enormous / In the jungle they hide / Growling all night / Eyes like fire / Running fast"
TOPICS = ["Names and the idea", "Choose a word", "Write the lines", "Improve one line", "Read it back"]
COMMANDS = {
    0: [f"UpdateAgenda({json.dumps([{'title': title, 'turns': 2} for title in TOPICS])})"],
    1: ["UpdateField(student, Maya)"],
    2: ["UpdateField(word, tiger)"],
    8: [f"UpdateField(poem, {POEM.replace('enormous', 'big')})"],
    10: [f"UpdateField(poem, {POEM})", "UpdateField(feedback, Vivid images.)", "EndInterview(done)"],
}


@pytest.fixture(scope="module")
def lesson():
    return Assistant.load("lesson")


def test_ten_ordinary_turns_take_one_short_call_each_and_two_at_the_end(lesson):
    script = [plan(*COMMANDS.get(n, ()), draft=draft) for n, (_, draft) in enumerate(LESSON)]
    with ScriptedModel([*script, {"updates": [], "resets": []}]) as model, lesson.open(model) as desk:
        session = desk.session()
        turns = [session.send(message) if message else session.start() for message, _ in LESSON]
    assert [turn.text for turn in turns] == [draft for _, draft in LESSON]
    assert [turn.model_calls for turn in turns] == [1] * 10 + [2]
    assert turns[-1].interview.result.poem == POEM
    for n, call in enumerate(model.calls):
        transcript = sum(len(message or "") + len(draft) for message, draft in LESSON[:n])
        assert len(call.prompt) - transcript < 6000


@pytest.mark.parametrize(
    "draft",
    [
        "The next lesson costs $5. Ready?",
        "Would you like a badge for $5?",
        "Your teacher Mrs Okafor will read it.",
        "Your next lesson is on Friday.",
        "Shall we meet on 14 March at 3pm?",
        "Take 3 tablets.",
        "Could you take 800 mg?",
        "Your code is AB-99172, OK?",
        "You scored 9/11.",
    ],
)
def test_a_claim_is_still_checked(lesson, draft):
    with lesson.open(ScriptedModel(lambda call: plan(draft=draft))) as desk:
        assert {reply.source for reply in desk.session().start().replies} == {"template"}
