"""Where sessions, indexes and feedback are kept."""
