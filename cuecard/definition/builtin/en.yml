utter_greet: {template: "Hello, I'm {{ std.agent.name }}. How can I help?"}
utter_hello: Hello.
utter_welcome: You're welcome.
utter_goodbye: Goodbye, and take care.
utter_closing_words: All right. I'm here if you need me.
utter_how_can_i_help: What can I do for you?
utter_can_do_something_else:
  - text: Is there anything else I can do for you?
  - {text: "Anything else?", condition: "{1 4 7} contains context.times"}
  - {text: "Do you need anything more?", condition: "{2 5 8} contains context.times"}
utter_corrected_previous_input:
  template: >-
    OK, I've changed {% for change in context.changes %}the {{ change.label }}{{ "" if change.is_long is defined and change.is_long else " to " ~ change.value }}{{
    "." if loop.last else " and " }}{% endfor %}
utter_values_to_check: I'll check the {label} when we get to it.
utter_values_noted:
  template: >-
    I've noted {% for each in context.noted %}the {{ each.label }}{{ " as " ~ each.value if each.value else "" }}{{
    "." if loop.last else " and " }}{% endfor %}
utter_already_done:
  template: >-
    Sorry, that has already gone through, so it is too late to change it here. You can make a new request, or {%
    if context.can_hand_over is defined and context.can_hand_over %}ask for a person to look at this one.{% else %}contact us directly about this one.{% endif %}
utter_ask_value_is_right: "{context.value}, is that right?"
utter_ask_slot_is_right: "For the {context.label} I have {context.shown}. Is that right?"
utter_ask_change_is_right: "For the {context.label} I have {context.old} so far. Do you mean {context.shown}?"
utter_value_not_caught: Sorry, I didn't catch the {label}, so I haven't changed it.
utter_flow_continue_interrupted: "Back to where we were: {context.previous_flow_name}."
utter_flow_cancelled_rasa: "OK, I won't go on with that ({context.canceled_name})."
utter_one_at_a_time:
  template: >-
    I'll take these one at a time.{% if first %} First: {{ first }}.{% endif %}
utter_flow_next: "Next: {flow_name}."
utter_nothing_to_cancel: There is nothing in progress to cancel.
utter_clarification_options_rasa: "I want to be sure. Do you mean: {context.clarification_options}?"
utter_clarification_no_options_rasa: Could you tell me a little more about what you need?
utter_question_skipped: No problem, we'll skip that.
utter_skip_question_answer:
  template: >-
    Sorry, I can't go on without {{ "the " ~ context.label if context.label is defined else "that" }}.
    Say "stop" if you'd rather leave it.
utter_human_handoff: I'm passing you to a colleague, who can see our conversation.
utter_human_handoff_not_available: I'm sorry, nobody is available right now. I'll do my best to help.
utter_handed_back: {template: "This is {{ std.agent.name }} again."}
utter_ask_rephrase: Sorry, I didn't understand that. Could you put it another way?
utter_need_clear_yes: I haven't done anything yet, because I need a clear yes first.
utter_cannot_handle: Sorry, I can't help with that.
utter_no_relevant_answer_found: Sorry, I don't know the answer to that.
utter_part_unanswered:
  template: >-
    {% if which == "other" %}I'm afraid I don't know the answer to your other question.{%
    elif which == "only" %}As for your question, I'm afraid I don't know.{%
    elif parts %}As for {% for each in parts %}"{{ each }}"{{ "" if loop.last else " and " }}{% endfor %}, I'm afraid I don't know.{%
    else %}I'm afraid I can't help with part of your message.{% endif %}
utter_partly_answered: I'm afraid that's all I know about that.
utter_part_not_done: "Sorry, I can't help with this right now: {context.part}."
utter_no_knowledge_base: Sorry, I don't have any information on that.
utter_refused: Sorry, I can't do that.
utter_internal_error_rasa: Sorry, something went wrong on my side. Please try again.
utter_not_done: Sorry, that didn't go through.
utter_outcome_unknown: >-
  Sorry, something went wrong, and I can't tell whether that went through. Please don't try it again:
  I've flagged it for a colleague to check.
utter_settled_done: A colleague has checked the request that I wasn't sure about. It did go through.
utter_settled_not_done: >-
  A colleague has checked the request that I wasn't sure about. It did not go through, so you can ask for it again.
utter_waiting: That has to be approved first. I'll go on as soon as there is an answer.
utter_still_waiting: >-
  I'm still waiting for approval of your last request, and can't take another message until then.
  Please send this one again afterwards.
utter_passed_over: One of your messages came while I was busy, and I haven't read it. Please send it again if it still matters.
utter_error_after_write: That went through, but then something went wrong on my side. There is no need to repeat it.
utter_error_midway: Sorry, something went wrong on my side, so I've stopped here. What was done earlier still stands.
utter_user_input_empty_error_rasa: Your message came through empty.
utter_user_input_too_long_error_rasa: That message is too long for me. Please keep it under {context.info.max_characters} characters.
utter_stuck:
  template: >-
    Sorry, we seem to be stuck. {% if context.busy %}You can say "cancel" to stop{% elif context.choices %}You can
    pick one of these{% else %}You can ask me something else{% endif %}{% if context.can_hand_over %}, or ask for a person{% endif %}.
utter_button_cancel: Cancel
utter_button_skip: Skip
utter_button_person: Talk to a person
utter_restart: Let's start again.
utter_inform_code_change: "Something has changed on our side, so I need to go over this again: {context.flow_name}."
utter_boolean_slot_rejection: Sorry, I need a yes or a no.
utter_float_slot_rejection: Sorry, I need a number for the {label}.
utter_int_slot_rejection: Sorry, I need a whole number for the {label}.
utter_categorical_slot_rejection: {template: "Sorry, the {{ label }} must be {{ slot.values | listed('or') }}."}
utter_ambiguous_slot_rejection: {template: "That could mean {{ readings | listed('or') }}."}
utter_range_slot_rejection:
  template: >-
    Sorry, the {{ label }} must be {% if slot.min_value is not none %}at least {{ slot.min_value }}{{
    " and " if slot.max_value is not none else "" }}{% endif %}{% if slot.max_value is not none %}at most {{
    slot.max_value }}{% endif %}.
utter_list_slot_rejection: Sorry, I can take {slot.min_items} to {slot.max_items} for the {label}.
utter_slot_rejection: Sorry, that isn't a valid {label}.
utter_email_slot_rejection: Sorry, I need an email address, such as name@example.com.
utter_ask_what_is_wrong: Tell me what to change, or say "no" to stop.
utter_phone_slot_rejection: Sorry, that isn't a valid phone number. Please check it, and add the country code if it is from abroad.
utter_name_slot_rejection: Sorry, I need the person's name.
utter_money_slot_rejection: Sorry, I need one amount of money for the {label}.
utter_currency_slot_rejection:
  template: >-
    {% if slot.currencies %}Sorry, I need the amount in {{ slot.currencies | listed('or') }}.{% else %}Sorry, I
    can't tell which currency that is. Please give the amount with its currency's full name or code.{% endif %}
utter_pattern_slot_rejection:
  template: "Sorry, that isn't a valid {{ label }}.{% if slot.example %} It should look like {{ slot.example }}.{% endif %}"
utter_not_done_yet: {template: "I haven't gone ahead {{ 'with this part ' if more else '' }}yet."}
utter_yes_too_early: That yes may have been meant for something earlier, so I haven't done this yet.
utter_button_out_of_date: That button is out of date.
utter_values_changed: The details have changed since I asked, so let me check again.
utter_flow_expired:
  template: >-
    It has been a while, so I have closed {% if context.flow_name %}this: {{ context.flow_name }}{% else %}your last request{% endif %}.{%
    if context.kept %} What was already done stands.{% endif %}{%
    if context.unsaved %} Not saved: {{ context.unsaved }}.{% endif %}
utter_secret_forgotten: For your security, I don't keep sensitive details for long, so I need to go back a step.
utter_inform_flow_gone: "Something has changed on our side, so I had to stop this: {context.flow_name}."
utter_ask_call_confirmed:
  template: >-
    Shall I go ahead and {{ context.title }}{% for name, value in context.shown %}{{ " (" if loop.first else ", " }}{{
    name }}: {{ value }}{{ ")" if loop.last else "" }}{% endfor %}?
utter_confirm_calls:
  template: |-
    {% if context.is_own %}{{ context.lines[0] }}{% else %}
    Here is what I will do:
    {% for line in context.lines %}
    {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
    {% endfor %}
    Shall I go ahead?{% endif %}
utter_call_line:
  template: |-
    {{ call.title[0] | upper }}{{ call.title[1:] }}
    {% for name, value in call.shown %}
       - {{ name }}: {{ value }}
    {% endfor %}
    {% if call.note %}   - {{ call.note }}{% endif %}
utter_call_alternatives:
  template: |-
    Other choices (answer "yes, with ..." to take one):
    {% for line in lines %}
       - {{ line }}
    {% endfor %}
utter_call_summary: {template: "{{ call.title }}{% if call.subject %} ({{ call.subject }}){% endif %}"}
utter_call_made: "Done: {call}."
utter_call_not_made: "Not done: {call}."
utter_call_unknown: >-
  I can't tell whether this went through: {call}. Please don't try it again: I've flagged it for a colleague to check.
utter_calls_not_tried: {template: "So I stopped there, and have not done this: {{ calls | join('; ') }}."}
utter_calls_left_out: {template: "Left out: {{ calls | join('; ') }}."}
utter_nothing_changed: I haven't changed anything.
utter_could_not_finish: Sorry, I couldn't work that out. Could you tell me one thing at a time?
utter_model_needed: I need a chat model to help with that, and none has been set up.
utter_button_only: "Only {number}"
utter_ask_sign_in:
  template: >-
    First I need to know who you are. Please give me {% for way in ways %}{{ "" if loop.first else ", or " }}your {{
    way | listed }}{% endfor %}.{% if invites %}
    To save time, you can add the details of everything you need.{% endif %}
utter_sign_in_needs: {template: "Thank you. I also need your {{ lacking | listed }}."}
utter_sign_in_failed: {template: "{{ reason or 'Sorry, I could not find an account with those details.' }}"}
utter_sign_in_locked: Sorry, there have been too many tries, so I can't sign you in during this conversation.
utter_call_declined: All right, I haven't done anything.
utter_call_done: That's done.
utter_missing_params: {template: "To do that I need your {{ std.missing_params | listed }}."}
utter_invalid_params: {template: "Sorry, I can't use that {{ std.invalid_params | list | listed }}. Could you check it?"}
utter_source:
  template: >-
    You can read more under {% for each in titles %}"{{ each }}"{{ "" if loop.last else " and " }}{% endfor %}.
utter_identity_needed: Sorry, I can only do that once you are signed in.
utter_no_options: Sorry, there is nothing to choose from.
utter_not_an_option: Sorry, that isn't one of the choices.
utter_no_option_fits: I couldn't match that to one of these.
utter_only_option: "There is only one to choose from: {choice}."
utter_need_part: "For {whose}, I also need this: {field}."
utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}Please tell me: {{ field }}.{% endif %}"}
utter_ask_is_urgent: "To be safe, I have to ask. {context.asks}"
utter_which_reading: {template: "For the {{ label }}, do you mean {{ readings | listed('or') }}?"}
utter_field_range_rejection: Sorry, I need one number from {slot.min_value} to {slot.max_value} for the {label}.
utter_part_not_noted: I haven't taken in "{words}", since I can only follow one thing at a time.
utter_no_items: none
utter_interview_opening: {template: "Hello, I'm {{ std.agent.name }}. I have a few questions for you."}
utter_interview_more: Is there anything that you would like to add?
utter_interview_closing: Thank you, that is all for now.
utter_review_card: "{card.title}: use this, or shall I try again?"
utter_review_card_auto: "{card.title}: I'll use this in {seconds} seconds unless you stop me."
utter_card_declined: I haven't used it. You can have another version, give me your own ("change it to:"), or skip it.
utter_card_not_used: "{title}: I haven't used it yet, because I need a clear yes first."
utter_card_reopened: "{card.title}: this is what you accepted. Keep it, or tell me what to change."
utter_card_restored: "{card.title}: back to version {card.version}."
utter_card_undone: "{title}: I've taken that back."
utter_card_dropped: "{title}: I've left it out. The rest stays."
utter_card_abandoned: "{title}: it no longer applies, so I've taken it back."
utter_card_later: "{title}: noted, for when we get there."
utter_cards_left: OK, I've left it at that.
utter_nothing_to_undo: There is nothing that I can undo.
utter_no_such_card: {template: "Sorry, I can't tell which part you mean.{% if titles %} There is {{ titles | listed }}.{% endif %}"}
utter_no_such_version:
  template: "{{ title }}: {% if count > 1 %}I have only versions 1 to {{ count }}{% else %}this is the only version{% endif %}."
utter_ask_cancel_confirmed: {template: "If we stop, you lose your work on {{ context.titles | listed }}. Stop anyway?"}
utter_undo_incomplete: I couldn't undo everything, so I've flagged it for a colleague.
utter_review_mode:
  template: "{{ 'Cards that can be undone are now accepted automatically.' if auto else 'Each card now waits for you.' }}"
utter_note_accepted: accepted
utter_note_skipped: skipped
utter_button_accept: Accept
utter_button_regenerate: Regenerate
utter_button_previous: Previous version
utter_button_undo: Undo
utter_button_reopen: Reopen {title}
utter_button_same: Same as last time
utter_button_again: "Same as last time: {flow}"
utter_same_as_last_time: {template: "Same as last time: {{ choices | join(', ') }}?"}
utter_using_last_choices: {template: "As last time: {{ choices | join(', ') }}. Tell me if any of that should change."}
utter_option_gone: "Your earlier choice is no longer available: {choice}."
utter_need_item: So far I have {items}, and I need at least {least}. What should I add?
utter_no_such_item: Sorry, I can't tell which one on the list you mean.
