test_cases:
  - test_case: an emergency ends the questions
    steps:
      - utter: utter_welcome_to_clinic
      - user: yes, my chest is tight
        commands: ["UpdateField(emergency, true)"]
      - utter: utter_emergency

  - test_case: the answers go to the queue
    steps:
      - utter: utter_welcome_to_clinic
      - user: no. I've had earache since Sunday, about 3 out of 10
        commands:
          - UpdateField(emergency, false)
          - UpdateField(complaint.problem, earache)
          - UpdateField(complaint.since, Sunday)
          - UpdateField(complaint.pain, 3)
      - bot: What is your full name?
      - user: Omar Haddad, born 9 July 1970. No medicines or allergies
        commands:
          - UpdateField(patient.name, Omar Haddad)
          - UpdateField(patient.born, 1970-07-09)
          - UpdateField(medicines, [])
          - UpdateField(allergies, [])
      - tool_called: {name: join_queue, args: {name: Omar Haddad, problem: earache, pain: 3}}
      - utter: utter_queued
