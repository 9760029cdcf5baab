utter_greet: {template: "您好，我是{{ std.agent.name }}。有什么可以帮您？"}
utter_hello: 您好。
utter_welcome: 不客气。
utter_goodbye: 再见，祝您一切顺利。
utter_closing_words: 好的，有需要随时找我。
utter_how_can_i_help: 有什么可以帮您？
utter_can_do_something_else:
  - text: 还有什么可以帮您的吗？
  - {text: 还需要别的吗？, condition: "{1 4 7} contains context.times"}
  - {text: 还有其他事情要办吗？, condition: "{2 5 8} contains context.times"}
utter_values_to_check: "{label}稍后再为您核对。"
utter_values_noted:
  template: 好的，已记下{% for each in context.noted %}{{ each.label }}{{ "：" ~ each.value if each.value else "" }}{{ "。" if loop.last else "，" }}{% endfor %}
utter_corrected_previous_input:
  template: 好的{% for change in context.changes %}，{{ change.label }}{{ "已修改" if change.is_long is defined and change.is_long else "已改为" ~ change.value }}{% endfor %}。
utter_already_done:
  template: >-
    这项操作已经完成，在这里无法更改了。您可以重新办理，或者{%
    if context.can_hand_over is defined and context.can_hand_over %}转人工处理这一笔。{% else %}直接联系我们处理这一笔。{% endif %}
utter_ask_value_is_right: 是{context.value}，对吗？
utter_ask_slot_is_right: "{context.label}是{context.shown}，对吗？"
utter_ask_change_is_right: "{context.label}目前是{context.old}，您是指{context.shown}吗？"
utter_value_not_caught: 抱歉，我没有听清{label}，所以没有改动。
utter_flow_continue_interrupted: 我们继续刚才的“{context.previous_flow_name}”。
utter_flow_cancelled_rasa: 好的，“{context.canceled_name}”就不办了。
utter_one_at_a_time:
  template: >-
    好的，我们一件一件来。{% if first %}先办理“{{ first }}”。{% endif %}
utter_flow_next: 接下来办理“{flow_name}”。
utter_nothing_to_cancel: 目前没有正在办理的事项可以取消。
utter_clarification_options_rasa: 跟您确认一下，您是指{context.clarification_options}吗？
utter_clarification_no_options_rasa: 能再具体说说您的需求吗？
utter_question_skipped: 好的，这一项先跳过。
utter_skip_question_answer:
  template: >-
    {% if context.label is defined %}办理这项业务需要{{ context.label }}。{% endif
    %}需要这项信息才能继续。如果不想继续，请说“取消”。
utter_human_handoff: 正在为您转接人工客服，对方可以看到我们的对话。
utter_human_handoff_not_available: 抱歉，现在没有人工客服在线，我会尽力帮您。
utter_handed_back: {template: "您好，接下来由{{ std.agent.name }}继续为您服务。"}
utter_ask_rephrase: 抱歉，我没有理解您的意思，可以换个说法吗？
utter_need_clear_yes: 我还没有执行任何操作，需要您明确确认。
utter_cannot_handle: 抱歉，这个我帮不上忙。
utter_no_relevant_answer_found: 抱歉，这个问题我不知道答案。
utter_part_unanswered:
  template: >-
    {% if which == "other" %}至于您的另一个问题，抱歉，我不太清楚。{%
    elif which == "only" %}至于您问的问题，抱歉，我不太清楚。{%
    elif parts %}您问到{% for each in parts %}“{{ each }}”{{ "" if loop.last else "、" }}{% endfor %}，抱歉，这个我不太清楚。{%
    else %}抱歉，您说的有一部分我不太清楚。{% endif %}
utter_partly_answered: 抱歉，关于这个问题，我只知道这些。
utter_part_not_done: 抱歉，“{context.part}”目前无法办理。
utter_no_knowledge_base: 抱歉，我没有可以查询的资料。
utter_refused: 抱歉，这项操作无法办理。
utter_internal_error_rasa: 抱歉，系统出了点问题，请再试一次。
utter_not_done: 抱歉，这次没有办理成功。
utter_outcome_unknown: 抱歉，系统出了点问题，暂时无法确认是否办理成功。请不要重复操作，我已提交人工核实。
utter_settled_done: 之前未能确认的那项操作，经人工核实，已经办理成功。
utter_settled_not_done: 之前未能确认的那项操作，经人工核实，没有办理成功，您可以重新办理。
utter_waiting: 这项操作需要先经过审批，有结果后我会继续办理。
utter_still_waiting: 您上一项请求还在等待审批，在此之前我无法处理新的消息，请稍后再发一次。
utter_passed_over: 我处理期间收到的消息还没有读取，如仍有需要，请再发一次。
utter_error_after_write: 操作已经成功，但之后系统出了点问题。您无需重复操作。
utter_error_midway: 抱歉，系统出了点问题，我只能先停在这里。之前已完成的操作仍然有效。
utter_user_input_empty_error_rasa: 我收到的是一条空消息。
utter_user_input_too_long_error_rasa: 这条消息太长了，请控制在{context.info.max_characters}字以内。
utter_stuck:
  template: 抱歉，我们好像卡住了。{% if context.busy %}您可以说“取消”来结束{% elif context.choices %}您可以从下面选一项{% else %}您可以换个问题{% endif %}{% if context.can_hand_over %}，或者转人工{% endif %}。
utter_button_cancel: 取消
utter_button_skip: 跳过
utter_button_person: 转人工
utter_restart: 我们重新开始吧。
utter_inform_code_change: 我们的办理流程有更新，需要重新核对一下“{context.flow_name}”。
utter_boolean_slot_rejection: 抱歉，请回答“是”或“否”。
utter_float_slot_rejection: 抱歉，{label}需要是一个数字。
utter_int_slot_rejection: 抱歉，{label}需要是一个整数。
utter_categorical_slot_rejection: {template: "抱歉，{{ label }}只能是{{ slot.values | listed('or') }}。"}
utter_ambiguous_slot_rejection: {template: "这可能是指{{ readings | listed('or') }}。"}
utter_range_slot_rejection:
  template: 抱歉{% if slot.min_value is not none %}，{{ label }}不能小于{{ slot.min_value }}{% endif %}{% if slot.max_value is not none %}，{{ label }}不能大于{{ slot.max_value }}{% endif %}。
utter_list_slot_rejection: 抱歉，{label}需要{slot.min_items}到{slot.max_items}项。
utter_slot_rejection: 抱歉，这不是有效的{label}。
utter_email_slot_rejection: 抱歉，请提供有效的邮箱地址，例如 name@example.com。
utter_ask_what_is_wrong: 请告诉我要改哪一项；不想办理请说“不用了”。
utter_phone_slot_rejection: 抱歉，这不是有效的电话号码。请核对一下，境外号码请加上“+”和国家代码。
utter_name_slot_rejection: 抱歉，请告诉我具体的姓名。
utter_money_slot_rejection: 抱歉，{label}需要是一个有效的金额。
utter_currency_slot_rejection:
  template: 抱歉，{% if slot.currencies %}金额的币种只能是{{ slot.currencies | listed('or') }}。{% else %}我无法确定币种，请在金额后写明货币的全称或代码。{% endif %}
utter_pattern_slot_rejection:
  template: 抱歉，{{ label }}的格式不对{% if slot.example %}，应类似于{{ slot.example }}{% endif %}。
utter_not_done_yet: 这一步还没有提交。
utter_yes_too_early: 您的确认可能是针对之前的内容，所以这一步还没有提交。
utter_button_out_of_date: 这个按钮已经过期了。
utter_values_changed: 信息在我询问之后有变动，需要再和您确认一次。
utter_flow_expired:
  template: >-
    由于长时间未收到回复，{% if context.flow_name %}“{{ context.flow_name }}”{% else %}上一项请求{% endif %}已关闭。{%
    if context.kept %}已完成的部分仍然有效。{% endif %}{%
    if context.unsaved %}未保存：{{ context.unsaved }}。{% endif %}
utter_secret_forgotten: 为了您的安全，敏感信息不会长时间保留，需要重新核对一下。
utter_inform_flow_gone: 我们的办理流程有更新，“{context.flow_name}”已中止。
utter_ask_call_confirmed:
  template: >-
    确认要执行“{{ context.title }}”吗？{% for name, value in context.shown %}{{ "（" if loop.first else "，" }}{{
    name }}：{{ value }}{{ "）" if loop.last else "" }}{% endfor %}
utter_confirm_calls:
  template: |-
    {% if context.is_own %}{{ context.lines[0] }}{% else %}
    我将为您办理：
    {% for line in context.lines %}
    {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
    {% endfor %}
    确认办理吗？{% endif %}
utter_call_line:
  template: |-
    {{ call.title }}
    {% for name, value in call.shown %}
       - {{ name }}：{{ value }}
    {% endfor %}
    {% if call.note %}   - {{ call.note }}{% endif %}
utter_call_alternatives:
  template: |-
    也可以在确认时改选：
    {% for line in lines %}
       - {{ line }}
    {% endfor %}
utter_call_summary: {template: "{{ call.title }}{% if call.subject %}（{{ call.subject }}）{% endif %}"}
utter_call_made: "已办理：{call}。"
utter_call_not_made: "未办理：{call}。"
utter_call_unknown: "无法确定这一项是否办理成功：{call}。请不要重复操作，我已提交给同事核实。"
utter_calls_not_tried: {template: "因此我停了下来，以下事项没有办理：{{ calls | join('；') }}。"}
utter_calls_left_out: {template: "以下事项不办理：{{ calls | join('；') }}。"}
utter_nothing_changed: 我没有做任何更改。
utter_could_not_finish: 抱歉，我没能处理好。可以一件一件地告诉我吗？
utter_model_needed: 处理这个问题需要对话模型，但目前还没有配置。
utter_button_only: "只办第 {number} 项"
utter_ask_sign_in:
  template: >-
    我需要先确认您的身份。请提供{% for way in ways %}{{ "" if loop.first else "，或者" }}您的{{ way | listed }}{% endfor %}。{% if invites %}为节省时间，您可以把要办的事和具体要求一并告诉我。{% endif %}
utter_sign_in_needs: {template: "谢谢。还需要您的{{ lacking | listed }}。"}
utter_sign_in_failed: {template: "{{ reason or '抱歉，没有找到与这些信息对应的账户。' }}"}
utter_sign_in_locked: 抱歉，尝试次数过多，本次对话中无法再为您登录。
utter_call_declined: 好的，我没有执行任何操作。
utter_call_done: 已经办好了。
utter_missing_params: {template: "办理前需要您提供{{ std.missing_params | listed }}。"}
utter_invalid_params: {template: "抱歉，您提供的{{ std.invalid_params | list | listed }}无效，请核对一下。"}
utter_source:
  template: >-
    详情可参阅{% for each in titles %}《{{ each }}》{{ "" if loop.last else "、" }}{% endfor %}。
utter_identity_needed: 抱歉，需要您先登录才能办理。
utter_no_options: 抱歉，目前没有可选的项目。
utter_not_an_option: 抱歉，这不在可选范围内。
utter_no_option_fits: 我没能找到与您的描述相符的选项。
utter_only_option: 目前只有一个可选：{choice}。
utter_need_part: 还需要{whose}的{field}。
utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}请告诉我{{ field }}。{% endif %}"}
utter_ask_is_urgent: 为了安全起见，我需要先确认：{context.asks}
utter_which_reading: {template: "{{ label }}是{{ readings | join('还是') }}？"}
utter_field_range_rejection: 抱歉，{label}需要是{slot.min_value}到{slot.max_value}之间的一个数字。
utter_part_not_noted: 我一次只能处理一件事，“{words}”还没有记下。
utter_no_items: 无
utter_interview_opening: {template: "您好，我是{{ std.agent.name }}，想问您几个问题。"}
utter_interview_more: 您还有什么要补充的吗？
utter_interview_closing: 谢谢，这次就到这里。
utter_review_card: "{card.title}写好了，用这一版吗？"
utter_review_card_auto: "{card.title}写好了，{seconds}秒后自动采用。"
utter_card_declined: 这一版还没有采用。您可以说“换一版”“改成：……”或“跳过”。
utter_card_not_used: "{title}还没有采用，需要您明确确认。"
utter_card_reopened: 这是已采用的{card.title}。保留这一版，还是要改哪里？
utter_card_restored: "{card.title}已回到第 {card.version} 版。"
utter_card_undone: 已撤销对{title}的上一步操作。
utter_card_dropped: 好的，不要{title}了，其余内容保留。
utter_card_abandoned: "{title}已不适用，我已撤回。"
utter_card_later: 记下了，轮到{title}时再处理。
utter_cards_left: 好的，先这样。
utter_nothing_to_undo: 没有可以撤销的操作。
utter_no_such_card: {template: "抱歉，我不确定您指的是哪一项。{% if titles %}目前有{{ titles | listed }}。{% endif %}"}
utter_no_such_version:
  template: "{{ title }}{% if count > 1 %}只有第 1 到第 {{ count }} 版{% else %}只有这一版{% endif %}。"
utter_ask_cancel_confirmed: {template: "取消后，{{ context.titles | listed }}将不再保留。确定要全部取消吗？"}
utter_undo_incomplete: 有部分操作没能撤销，我已提交人工处理。
utter_review_mode:
  template: "{{ '已切换到自动模式，可撤销的内容会自动采用。' if auto else '已切换到手动模式，每一项都等您确认。' }}"
utter_note_accepted: 已采用
utter_note_skipped: 已跳过
utter_button_accept: 采用
utter_button_regenerate: 换一版
utter_button_previous: 上一版
utter_button_undo: 撤销
utter_button_reopen: 回到{title}
utter_button_same: 和上次一样
utter_button_again: 和上次一样：{flow}
utter_same_as_last_time: {template: "和上次一样：{{ choices | join('、') }}？"}
utter_using_last_choices: {template: "沿用上次的选择：{{ choices | join('、') }}。需要调整请告诉我。"}
utter_option_gone: 您之前的选择已不可用：{choice}。
utter_need_item: 目前已有{items}，至少需要{least}项。还要添加什么？
utter_no_such_item: 抱歉，我不确定您指的是列表中的哪一项。
