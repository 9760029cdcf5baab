version: "3.1"
slots:
  reader:
    type: text
    mappings: [{type: controlled}]
responses:
  utter_welcome_reader:
    - text: Welcome to the library.
  utter_notice:
    - text: The stacks close early on Sundays.
      metadata:
        rephrase: true
        rephrase_prompt: "Say {{ suggested_response }} like a town crier."
actions:
  - action_session_start
