"""Learning from stored turns, so that what customers often say is read with no model call."""
