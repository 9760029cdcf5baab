"""Decides whether a write's result may be told as a success."""

from cuecard.tools.writes.judge import WriteJudge

__all__ = ["WriteJudge"]
