currency: GBP
slots:
  teacher: {type: text, description: The name of the teacher.}
  instrument: {type: categorical, values: [piano, guitar, violin]}
  day: {type: date, description: The day of the lesson.}
  hour: {type: time, description: When the lesson starts.}
  reminder: {type: bool, description: Whether to send a reminder.}
  confirm: {type: bool}
flows:
  book_lesson:
    description: Book a music lesson.
    examples: [book a lesson, I'd like a piano lesson on Monday, can I get a lesson with Tom, sign me up for guitar]
    steps:
      - collect: instrument
      - collect: teacher
      - collect: day
      - collect: hour
      - collect: reminder
      - {collect: confirm, confirms: true}
  cancel_lesson:
    description: Cancel a lesson.
    examples: [cancel my lesson, cancel my lesson with Priya, I can't make my lesson, cancel all my lessons, call off both lessons]
    steps: [{collect: teacher}, {collect: confirm, confirms: true}]
  find_teacher:
    description: Find a teacher for an instrument.
    examples: [who teaches piano, show me your guitar teachers, find me a teacher, which teachers do you have]
    steps: [{collect: instrument}]
responses:
  utter_ask_instrument: Which instrument?
  utter_ask_teacher: With which teacher?
  utter_ask_day: Which day?
  utter_ask_hour: At what time?
  utter_ask_reminder: Would you like a reminder?
  utter_ask_confirm: Shall I go ahead?
  prices:
    text: A lesson is £30, and the first one is free. Would you like to book one?
    examples: [how much is a lesson, what do lessons cost, what are your prices, is the first lesson free]
  parking:
    text: There is free parking behind the school.
    examples: [where can I park, is there parking, do you have a car park]
