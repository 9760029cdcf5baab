"""The loop: a rating or an implicit signal has a stored turn checked, and the report filed and sent on."""

from cuecard.feedback.loop import Feedback
from cuecard.feedback.sinks import Sink, Sinks
from cuecard.stores.feedback import FeedbackReport

__all__ = ["Feedback", "FeedbackReport", "Sink", "Sinks"]
