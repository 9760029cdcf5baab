"""Conversation tests, in Rasa's format."""

from cuecard.testing.conversations.from_session import session_as_test
from cuecard.testing.conversations.report import CaseResult, Report
from cuecard.testing.conversations.runner import run_tests
from cuecard.testing.conversations.suite import Suite, own_tests, read_suite

__all__ = ["CaseResult", "Report", "Suite", "own_tests", "read_suite", "run_tests", "session_as_test"]
