# Model-written, and not checked by a native speaker.
utter_free_chitchat_response:
  text: "C'est un plaisir de discuter. Dites-moi si je peux faire quelque chose pour vous."
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: "Dois-je le modifier ?"
utter_ask_continue_conversation: "Avez-vous besoin d'autre chose ?"
utter_ask_continue_interrupted_flow_confirmation: "Revenons-nous à ceci : {context.interrupted_flow_options} ?"
utter_ask_interrupted_flow_to_continue: "À quoi revenons-nous : {context.interrupted_flow_options} ?"
utter_ask_csat_score:
  text: "Comment s'est passé cet échange ?"
  buttons:
    - {title: Bien, payload: /SetSlots(csat_score=satisfied)}
    - {title: Pas très bien, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: "Merci, cela fait plaisir."
utter_csat_thank_you_unsatisfied: "Je le regrette. Merci de me l'avoir dit."
utter_ask_still_there: "M'entendez-vous toujours ?"
utter_inform_hangup: "Je ne vous entends pas, je vais donc mettre fin à l'appel."
