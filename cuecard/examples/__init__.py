"""Assistants that ship in the wheel."""
