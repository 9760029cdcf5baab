# Translate the values, and keep the keys and whatever stands in braces. `cuecard check` says what is left.
languages:
  CODE:
    words:
      yes:        # How true is shown: yes
      no:         # no
      guest:      # A customer with no name: Guest
      assistant:  # An assistant with no name: Assistant
      unnamed:    # A value with no label: detail
      task:       # A flow with no name: your request
      nothing:    # An empty value: none
      # The summary for a colleague.
      open: "In progress: {}."
      done: "Just carried out: {}."
      ended: "Just ended: {}."
      slots: "Collected: {}."
      said: "The customer last said: {}"

    # What customers call your ids, such as email or cancel_order, and the codes in a confirmation.
    names: {}

    # Phrases have commas between them. (a|b|) is a choice, and a last * stands for any ending.
    # A message that is only these is read with no model.
    acts:
      yes:        # yes, ok, that's right, go ahead. It runs a write: list nothing that may be a polite no.
      agreeable:  # that's fine. Plain only beside a yes.
      no:         # no, of course not, that's wrong
      cancel:     # cancel, stop, never mind
      skip:       # skip, next question
      repeat:     # say that again
      person:     # talk to a person
      thanks:     # thanks, thank you
      greeting:   # hello, good morning
      goodbye:    # goodbye, that's all
      courtesy:   # please

    # These keep a longer reply to a confirmation from counting as a yes, whatever a model reads.
    consent:
      assent:         # good, fine, agree*, confirm*, send*. A reply with none is vetoed, so be generous.
      negator:        # not, never
      wait:           # wait, not yet, let me think
      condition:      # if, only if, unless
      condition_end:  # For a language that marks a condition at its end.
      undo:           # cancel*, delete*. After a question with these, "cancel it" may be a yes.
      contrast:       # but
      change:         # instead, make it
      also:           # and, by the way
      question:       # Words that ask with no question mark.
      small:          # the, a, it, to
      neutral:        # What only looks like one of these: if possible, no hurry

    replies:
