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

  - test_case: an emergency is heard at any question
    steps:
      - user: "no"
      - user: I have crushing chest pain and can't breathe
      - utter: utter_emergency
      - field_is: {emergency: true}
      - tool_not_called: join_queue

  - test_case: an earlier answer is corrected, and an ambiguous date is asked about
    steps:
      - user: "no"
      - user: earache
      - user: Sunday
      - user: "4"
      - user: sorry, the pain is actually 9
        commands: ["UpdateField(complaint.pain, 9)"]
      - field_is: {complaint.pain: 9}
      - user: Omar Haddad, born 04/05/1980
        commands: ["UpdateField(patient.name, Omar Haddad)", "UpdateField(patient.born, 04/05/1980)"]
      - utter: utter_which_reading
      - field_is: {patient.born: null}
      - user: May 4, 1980
      - field_is: {patient.born: 1980-05-04}
