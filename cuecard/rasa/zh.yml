utter_free_chitchat_response:
  text: 很高兴和您聊天。有需要请随时告诉我。
  metadata:
    rephrase: true
    rephrase_instruction: 先用一句友好的话回应客户的闲聊，不要陈述任何事实。
utter_ask_confirm_correction: 需要我修改吗？
utter_ask_continue_conversation: 您还需要别的帮助吗？
utter_ask_continue_interrupted_flow_confirmation: 要继续刚才的事项吗：{context.interrupted_flow_options}？
utter_ask_interrupted_flow_to_continue: 您想继续哪一项：{context.interrupted_flow_options}？
utter_ask_csat_score:
  text: 您对这次服务满意吗？
  buttons:
    - {title: 满意, payload: /SetSlots(csat_score=satisfied)}
    - {title: 不满意, payload: /SetSlots(csat_score=unsatisfied)}
utter_csat_thank_you_satisfied: 谢谢，很高兴能帮到您。
utter_csat_thank_you_unsatisfied: 很抱歉没能让您满意，感谢您的反馈。
utter_ask_still_there: 您还在吗？
utter_inform_hangup: 我听不到您的声音，先结束通话了。
