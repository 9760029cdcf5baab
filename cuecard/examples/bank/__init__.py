"""A retail bank: flows, consent and a funds check, in strict mode."""
