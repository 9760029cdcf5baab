"""Turning approved responses into replies."""
