slots:
  value_is_right: {type: bool, description: Whether the value that was read back is the one meant.}
  call_confirmed: {type: bool, description: Whether the customer agrees to what was proposed.}
  card_accepted: {type: bool, description: Whether the customer accepts the card as it is.}
  cancel_confirmed: {type: bool, description: Whether the customer wants to stop and lose their cards.}
  is_urgent: {type: bool, description: The answer to the question about something urgent.}
  confirm_correction: {type: bool}
  continue_conversation: {type: bool}
  language: {type: text, mappings: {type: controlled}}
  session_started_metadata: {type: any, mappings: {type: controlled}}
  max_clarification_options: {type: int, mappings: {type: controlled}}

flows:
  pattern_session_start:
    description: Begin a session, and greet if the assistant speaks first.
    steps:
      - action: action_session_start
        next: [{if: context.speaks_first, then: greet}, {else: END}]
      - {id: greet, action: utter_greet}

  pattern_correction:
    description: Change a value and go back to the step that collected it.
    steps:
      - action: action_correct_flow_slot
        next: [{if: context.is_reset_only, then: END}, {else: tell}]
      - {id: tell, action: utter_corrected_previous_input}

  pattern_already_done:
    description: The customer wants to change or cancel something that has been carried out.
    steps:
      - action: utter_already_done

  pattern_verify_value:
    description: Read back a value that cannot be traced to the customer's words.
    steps:
      - collect: value_is_right
        ask_before_filling: true
        next: [{if: slots.value_is_right, then: accept}, {else: END}]
      - {id: accept, action: action_accept_value}

  pattern_continue_interrupted:
    description: Go back to a flow after a digression.
    steps:
      - action: utter_flow_continue_interrupted

  pattern_cancel_flow:
    description: Stop the active flow.
    steps:
      - action: action_cancel_flow
      - action: utter_flow_cancelled_rasa

  pattern_confirm_cancel:
    description: Ask before a cancellation throws away accepted or hand-written cards.
    steps:
      - collect: cancel_confirmed
        confirms: true
        next: [{if: slots.cancel_confirmed, then: stop}, {else: END}]
      - {id: stop, action: action_confirm_cancel}

  pattern_check_urgent:
    description: Ask whether an urgent condition holds, when a message only hints at it.
    steps:
      - collect: is_urgent
        ask_before_filling: true
      - action: action_settle_urgent

  pattern_undo:
    description: Take back the writes of a cancelled flow, the latest first.
    steps:
      - action: action_undo
        next: [{if: context.incomplete, then: tell}, {else: END}]
      - {id: tell, action: utter_undo_incomplete}

  pattern_clarification:
    description: Ask which of several things the customer means.
    steps:
      - action: action_clarify_flows
        next: [{if: context.names, then: offer}, {else: ask}]
      - {id: offer, action: utter_clarification_options_rasa, next: wait}
      - {id: ask, action: utter_clarification_no_options_rasa}
      - {id: wait, action: action_listen}

  pattern_skip_question:
    description: Skip an optional question, or explain why a required one is asked.
    steps:
      - noop: true
        next: [{if: context.skipped, then: skipped}, {else: needed}]
      - {id: skipped, action: utter_question_skipped, next: END}
      - {id: needed, action: utter_skip_question_answer}

  pattern_chitchat:
    description: Answer small talk.
    steps:
      - noop: true
        next:
          - {if: context.drafted, then: open}
          - {if: "context.busy and context.kind = 'greeting'", then: [{action: utter_hello, next: END}]}
          - {if: "context.kind = 'greeting'", then: [{action: utter_greet, next: END}]}
          - {if: "context.kind = 'thanks'", then: [{action: utter_welcome, next: END}]}
          - {if: "context.kind = 'goodbye'", then: [{action: utter_goodbye}, {action: action_listen, next: END}]}
          - {if: context.busy and context.kind, then: END}
          - {if: "{'no' 'ok'} contains context.kind", then: [{action: utter_closing_words, next: END}]}
          - {if: context.kind, then: [{action: utter_how_can_i_help, next: END}]}
          - else: open
      - {id: open, action: action_trigger_chitchat}

  pattern_search:
    description: Answer a question from the approved responses and the documents.
    steps:
      - action: action_trigger_search

  pattern_remark:
    description: Say what the model wrote beside its commands, such as an apology.
    steps:
      - action: action_remark

  pattern_tool_call:
    description: Make the calls that a model proposed, with consent if they write, and tell how they ended.
    steps:
      - noop: true
        next: [{if: context.needs_consent, then: confirm}, {else: call}]
      - id: confirm
        collect: call_confirmed
        confirms: true
        next: [{if: slots.call_confirmed, then: call}, {else: [{action: utter_call_declined, next: END}]}]
      - {id: call, action: action_call_tool}
      - action: action_reply

  pattern_proposal:
    description: One round of a policy. Look things up, check the writes, and ask the customer or the model.
    steps:
      - action: action_require_sign_in
      - action: action_look_up
      - action: action_check_calls
      - action: action_conclude

  pattern_sign_in:
    description: Identify the customer, while the request that needs it waits.
    steps:
      - id: move
        action: action_sign_in
        next: [{if: context.waits, then: move}, {else: END}]

  pattern_followup:
    description: Run the action that a tool asked for.
    steps:
      - action: "{{ context.action }}"

  pattern_human_handoff:
    description: Hand the session to a person, if there is one.
    steps:
      - action: action_handoff
        next: [{if: context.handed_over, then: handed}, {else: nobody}]
      - {id: handed, action: utter_human_handoff, next: END}
      - {id: nobody, action: utter_human_handoff_not_available}

  pattern_handed_back:
    description: Take the session back from a person.
    steps:
      - action: utter_handed_back

  pattern_cannot_handle:
    description: Nothing in the message could be used.
    steps:
      - noop: true
        next:
          - {if: context.part, then: [{action: utter_part_not_done, next: END}]}
          - {if: "context.reason = 'cannot_handle_no_relevant_answer'", then: [{action: utter_no_relevant_answer_found, next: END}]}
          - {if: "context.reason = 'cannot_handle_no_consent'", then: [{action: utter_need_clear_yes, next: END}]}
          - {if: "context.reason = 'cannot_handle_nothing_to_cancel'", then: [{action: utter_nothing_to_cancel, next: END}]}
          - if: "{'cannot_handle_chitchat' 'cannot_handle_not_supported'} contains context.reason"
            then: [{action: utter_cannot_handle, next: END}]
          - else: [{action: utter_ask_rephrase}]

  pattern_internal_error:
    description: Apologise for a turn that failed.
    steps:
      - noop: true
        next:
          - if: context.error_type = 'rasa_internal_error_user_input_too_long'
            then: [{action: utter_user_input_too_long_error_rasa, next: END}]
          - if: context.error_type = 'rasa_internal_error_user_input_empty'
            then: [{action: utter_user_input_empty_error_rasa, next: END}]
          - {if: "context.error_type = 'outcome_unknown'", then: [{action: utter_outcome_unknown, next: END}]}
          - {if: "context.error_type = 'not_done'", then: [{action: utter_not_done, next: END}]}
          - {if: "context.error_type = 'after_write'", then: [{action: utter_error_after_write, next: END}]}
          - {if: "context.error_type = 'midway'", then: [{action: utter_error_midway, next: END}]}
          - else: [{action: utter_internal_error_rasa}]

  pattern_stuck:
    description: Offer a way out after several failed asks.
    steps:
      - action: action_offer_way_out
      - action: utter_stuck

  pattern_completed:
    description: The last open flow has ended.
    steps:
      - action: action_choose_closing
        next: [{if: context.needless, then: END}, {else: offer}]
      - {id: offer, action: utter_can_do_something_else}

  pattern_repeat_bot_messages:
    description: Say the last replies again.
    steps:
      - action: action_repeat_bot_messages

  pattern_restart:
    description: Forget the conversation so far.
    steps:
      - action: action_restart
      - action: utter_restart

  pattern_code_change:
    description: An open flow has changed since the last turn.
    steps:
      - noop: true
        next: [{if: context.restarted, then: again}, {else: gone}]
      - {id: again, action: utter_inform_code_change, next: END}
      - {id: gone, action: utter_inform_flow_gone}

  pattern_flow_expired:
    description: An open flow has ended, because the customer was away too long.
    steps:
      - action: utter_flow_expired

  pattern_secret_forgotten:
    description: An open flow asks again for a secret, which was not kept while the customer was away.
    steps:
      - action: action_excuse_answer
      - action: utter_secret_forgotten

  pattern_notify:
    description: Say the response of an event or a reminder.
    steps:
      - action: action_notify
