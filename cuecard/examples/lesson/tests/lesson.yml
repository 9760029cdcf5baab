test_cases:
  - test_case: the lesson asks for a name, a word and a poem
    steps:
      - utter: utter_interview_opening
      - utter: utter_ask_lesson_student
      - user: hi, I'm Maya
        commands: ["UpdateField(student, Maya)"]
      - utter: utter_ask_lesson_word
      - user: does it have to rhyme?
        commands: [Reply(need_not_rhyme)]
      - utter: need_not_rhyme
      - utter: utter_ask_lesson_word
      - user: owl
        commands: ["UpdateField(word, owl)"]
      - bot: Now write your poem, with one line for each letter of OWL. Send it all at once, with / between the lines.
      - user: Out at night / Wings so quiet / Looking for mice
        commands: ["UpdateField(poem, Out at night / Wings so quiet / Looking for mice)"]
      - utter: utter_interview_closing
