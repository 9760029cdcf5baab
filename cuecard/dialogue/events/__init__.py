"""Messages that the assistant starts: events from the host, reminders, silence and idle flows."""
