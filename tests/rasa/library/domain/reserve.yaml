version: "3.1"
slots:
  title:
    type: text
    mappings: [{type: from_llm}, {type: from_entity, entity: book}]
  branch: {type: categorical, values: [Harbour, Hilltop]}
  go_ahead: {type: bool}
  shelf: {type: text}
  ticket: {type: text}
responses:
  utter_ask_title:
    - text: Which book would you like?
      translation: {de-DE: Welches Buch möchten Sie?}
  utter_unknown_title:
    - text: We don't stock {title}.
  utter_ask_go_ahead:
    - text: Reserve {title} from shelf {shelf} at {branch}?
  utter_reserved:
    - text: "{title} on shelf {shelf} is yours, {reader}. Your ticket is {ticket}."
  utter_not_reserved:
    - text: Nothing is reserved.
actions:
  - validate_title
  - action_ask_branch
  - action_find_shelf
  - action_reserve: {send_domain: true}
