utter_free_chitchat_response:
  text: It's good to chat. Tell me if there is anything I can do for you.
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: Shall I change that?
utter_ask_continue_conversation: Do you need anything else?
utter_ask_continue_interrupted_flow_confirmation: "Shall we go back to this: {context.interrupted_flow_options}?"
utter_ask_interrupted_flow_to_continue: "What shall we go back to: {context.interrupted_flow_options}?"
utter_ask_csat_score:
  text: How did I do?
  buttons:
    - {title: Well, payload: /SetSlots(csat_score=satisfied)}
    - {title: Not so well, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: Thank you, I'm glad to hear it.
utter_csat_thank_you_unsatisfied: I'm sorry to hear that. Thank you for telling me.
utter_ask_still_there: Can you still hear me?
utter_inform_hangup: I can't hear you, so I'll end the call.
