# Model-written, and not checked by a native speaker.
utter_free_chitchat_response:
  text: "É bom conversar. Diga se posso fazer algo por você."
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: "Devo alterar isso?"
utter_ask_continue_conversation: "Precisa de mais alguma coisa?"
utter_ask_continue_interrupted_flow_confirmation: "Voltamos a isto: {context.interrupted_flow_options}?"
utter_ask_interrupted_flow_to_continue: "A que voltamos: {context.interrupted_flow_options}?"
utter_ask_csat_score:
  text: "Como foi o atendimento?"
  buttons:
    - {title: Bom, payload: /SetSlots(csat_score=satisfied)}
    - {title: Não muito bom, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: "Agradeço, é bom saber."
utter_csat_thank_you_unsatisfied: "Lamento. Agradeço por me dizer."
utter_ask_still_there: "Ainda me ouve?"
utter_inform_hangup: "Não consigo ouvir você, por isso vou encerrar a chamada."
