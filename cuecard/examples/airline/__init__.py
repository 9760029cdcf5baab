"""An airline: records, live choices, preconditions and refusals, in strict mode."""
