"""Dates, times, durations and ranges in English and Chinese, and dates and clock times in any language."""

from cuecard.language.times.reader import Moment, find_times, read_time

__all__ = ["Moment", "find_times", "read_time"]
