"""Rasa's custom actions as tools, run by an action server or in this process."""
