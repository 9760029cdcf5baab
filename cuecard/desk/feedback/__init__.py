"""The loop: a rating or an implicit signal has a stored turn checked, and the report filed and sent on."""

from cuecard.desk.feedback.loop import Feedback
from cuecard.desk.feedback.sinks import Sink, Sinks
from cuecard.stores.feedback import Report

__all__ = ["Feedback", "Report", "Sink", "Sinks"]
