# Model-written, and not checked by a native speaker.
utter_free_chitchat_response:
  text: "Es un placer charlar. Dígame si puedo hacer algo por usted."
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: "¿Lo cambio?"
utter_ask_continue_conversation: "¿Necesita algo más?"
utter_ask_continue_interrupted_flow_confirmation: "¿Volvemos a esto: {context.interrupted_flow_options}?"
utter_ask_interrupted_flow_to_continue: "¿A qué volvemos: {context.interrupted_flow_options}?"
utter_ask_csat_score:
  text: "¿Qué tal lo he hecho?"
  buttons:
    - {title: Bien, payload: /SetSlots(csat_score=satisfied)}
    - {title: No muy bien, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: "Gracias, me alegra saberlo."
utter_csat_thank_you_unsatisfied: "Lo lamento. Gracias por decírmelo."
utter_ask_still_there: "¿Sigue ahí?"
utter_inform_hangup: "No le oigo, así que voy a terminar la llamada."
