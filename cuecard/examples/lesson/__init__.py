"""A poetry lesson: an interview of exactly ten turns, in fluid mode."""
