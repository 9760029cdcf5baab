"""Interviews: a typed form, a budget and an agenda."""
