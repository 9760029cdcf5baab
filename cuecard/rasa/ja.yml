# Model-written, and not checked by a native speaker.
utter_free_chitchat_response:
  text: "お話しできてうれしいです。ご用件があればお申し付けください。"
  metadata:
    rephrase: true
    rephrase_instruction: First answer the customer's small talk in one friendly sentence that states no facts.
utter_ask_confirm_correction: "変更してよろしいでしょうか？"
utter_ask_continue_conversation: "ほかにご用件はございますか？"
utter_ask_continue_interrupted_flow_confirmation: "「{context.interrupted_flow_options}」に戻りますか？"
utter_ask_interrupted_flow_to_continue: "{context.interrupted_flow_options}のどれに戻りますか？"
utter_ask_csat_score:
  text: "今回の対応はいかがでしたか？"
  buttons:
    - {title: 満足, payload: /SetSlots(csat_score=satisfied)}
    - {title: 不満, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: "ありがとうございます。"
utter_csat_thank_you_unsatisfied: "申し訳ございません。ご意見をありがとうございます。"
utter_ask_still_there: "聞こえていますでしょうか？"
utter_inform_hangup: "お声が聞こえないため、通話を終了します。"
