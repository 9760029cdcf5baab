name: Robin
description: The intake assistant of a walk-in clinic. It takes a patient's details for the nurse.
start: check_in

interviews:
  intake:
    description: Find out what the nurse needs to know before seeing the patient.
    artifact: Intake
    budget: at most 15 minutes
    urgent:
      emergency:
        field: emergency
        utter: utter_emergency
        examples:
          - I have chest pain
          - my chest feels tight and heavy
          - I think I'm having a heart attack
          - I can't breathe
          - I'm short of breath
          - he has stopped breathing
          - the bleeding won't stop
          - I'm losing a lot of blood
          - I'm vomiting blood
          - I think I'm having a stroke
          - my face is drooping
          - my speech is slurred
          - one side of my body has gone numb
          - she has collapsed and is unconscious
          - I'm about to pass out
          - he is having a seizure
          - my throat is swelling shut
          - I took an overdose
        question: >-
          Is anyone in danger right now, for example with chest pain, trouble breathing, heavy bleeding,
          signs of a stroke, a collapse or an overdose?
        unlike:
          - I have a sore throat
          - I have a cough
          - my back hurts
          - my stomach hurts
          - I have a headache
          - I have a small cut
          - I have a rash
          - my knee is swollen
          - my nose is blocked
          - I can't sleep
          - I take tablets for blood pressure
    if: false                       # only check_in starts it
    rules:
      - Never diagnose, and never advise on treatment or medicines.
      - If the patient would rather not answer, move on.
    conversation_flow: |
      Rule out an emergency first. Then the complaint, who they are, medicines and allergies.
      End when you have them all. The clinic's system then tells the patient their place in the queue.

flows:
  check_in:
    name: check-in
    description: Check a patient in to see the nurse.
    examples: [I need to see a nurse, I'd like to check in, check in another patient]
    run_pattern_completed: false
    steps:
      - action: utter_welcome_to_clinic
      - call: intake
        next:
          - if: context.interview.reason = 'customer_left'
            then: [{action: utter_not_checked_in, next: END}]
          - if: intake.emergency = false and intake.patient.name and intake.complaint.problem
            then: queue
          - else: [{action: utter_go_to_reception, next: END}]
      - id: queue
        action: join_queue
        args:
          name: intake.patient.name
          born: intake.patient.born
          problem: intake.complaint.problem
          pain: intake.complaint.pain
      - action: utter_queued

responses:
  utter_welcome_to_clinic: Hello, I'm Robin. I'll ask a few questions so that the nurse is ready for you.
  utter_emergency: This could be an emergency. Tell the reception desk right now, or call the emergency services.
  utter_go_to_reception: I don't have enough to check you in. Please go to the reception desk, where they will help.
  utter_not_checked_in: I haven't checked you in. The reception desk can help if you change your mind.
  utter_queued:
    template: >-
      You're checked in, with ticket {{ join_queue.number }}.
      {{ "A nurse will see you as soon as possible." if join_queue.priority == "soon" else "Please take a seat." }}
      If you feel worse, tell the reception desk at once.

  why_we_ask:
    text: Your answers go to the nurse who will see you. You can skip any question but the one about an emergency.
    examples: [why do you need that, who will see my answers, do I have to answer]
  getting_help:
    text: The reception desk can help you right now. In an emergency, tell them at once or call the emergency services.
    examples: [please help me, I need help now, what should I do]
  waiting_time:
    text: I can't tell how long the wait is. The most urgent patients are seen first.
    examples: [how long is the wait, when will I be seen, how long will this take]
