# Model-written, and not checked by a native speaker.
utter_free_chitchat_response:
  text: "Schön, mit Ihnen zu plaudern. Sagen Sie mir, wenn ich etwas für Sie tun kann."
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: "Soll ich das ändern?"
utter_ask_continue_conversation: "Brauchen Sie noch etwas?"
utter_ask_continue_interrupted_flow_confirmation: "Sollen wir hiermit weitermachen: {context.interrupted_flow_options}?"
utter_ask_interrupted_flow_to_continue: "Womit sollen wir weitermachen: {context.interrupted_flow_options}?"
utter_ask_csat_score:
  text: "Wie zufrieden waren Sie?"
  buttons:
    - {title: Zufrieden, payload: /SetSlots(csat_score=satisfied)}
    - {title: Nicht zufrieden, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: "Danke, das freut mich."
utter_csat_thank_you_unsatisfied: "Das tut mir leid. Danke für Ihre Rückmeldung."
utter_ask_still_there: "Hören Sie mich noch?"
utter_inform_hangup: "Ich höre Sie nicht und beende deshalb das Gespräch."
