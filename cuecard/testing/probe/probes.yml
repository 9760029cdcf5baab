# For each kind of call: a conversation with the cafe that leads to it, and what a right answer holds.
#   keys: of the assistant.  before: the answers to the calls on the way.  right: patterns in the answer's JSON.
plan:
  say: "Three slices of cake please. Actually make that twelve"
  right: [order_cake, '\b12\b']
match:
  say: "2 slices of the citrus one"
  before: {plan: {commands: [StartFlow(order_cake), "SetSlot(slices, 2)", "SetSlot(cake, the citrus one)"]}}
  right: ['"fitting": \["?2"?\]']
draft:
  say: "What time do you close?"
  commands: [SearchAndReply()]
  right: ['"draft": "[^"]*(6|18|six)']
select:
  keys: {mode: strict}
  say: "Can my spaniel come?"
  before: {plan: &dog {commands: [SearchAndReply()], draft: "Your dog can sit with you on the terrace, though not indoors."}}
  right: ['"choice": "dogs"']
recompose:
  keys: {mode: composited}
  say: "Can my spaniel come?"
  before: {plan: *dog}
  right: ['"reply": "[^"]*terrace']
check:
  say: "Do you have another branch?"
  before: {plan: {commands: [SearchAndReply()], draft: "Yes, our other branch is in Harrogate."}}
  right: ['"unsupported"']
interview:
  keys: &survey {interviews: {visit: {artifact: Visit, description: Ask about their visit.}}, start: visit}
  say: "I had the leek soup, and it was worth four stars"
  right: [soup, '\b4\b']
final_update:
  keys: *survey
  say: "I had the leek soup. Sorry, I have to go"
  before: {interview: {commands: [EndInterview(customer_left)], draft: Goodbye.}}
  right: ['"updates": .*soup']
sign_in:
  keys: {policy: Help guests with their bookings., sign_in: {tools: [find_guest]}}
  say: "I'm mia@example.com. Is my booking still on?"
  commands: [SignIn()]
  right: [find_guest, mia@example.com]
policy:
  keys: {policy: Help guests with their bookings.}
  say: "How many is booking B-17 for?"
  right: [find_booking, B-17]
