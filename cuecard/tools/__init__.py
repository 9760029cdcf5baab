"""Calling tools, and typing, focusing and checking what they return."""
