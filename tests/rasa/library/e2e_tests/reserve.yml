version: "3.1"
test_cases:
  - test_case: a book is reserved
    steps:
      - user: /session_start
      - utter: utter_welcome_reader
      - user: Please hold Emma for me
        commands: [StartFlow(reserve_book), "SetSlot(title, Emma)"]
      - bot: Which branch?
      - user: /SetSlots(branch=Harbour)
      - utter: utter_ask_go_ahead
      - user: "yes"
        commands: ["SetSlot(go_ahead, true)"]
      - bot: Emma on shelf 4 is yours, Noor. Your ticket is T1.
