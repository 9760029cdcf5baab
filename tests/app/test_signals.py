import os
import signal
import subprocess
import sys
from functools import partial

import pytest

ASSISTANT = """
flows:
  pay: {description: Pay., steps: [{collect: sure, confirms: true}, {action: pay}, {action: utter_paid}]}
slots:
  sure: {type: bool}
responses:
  utter_ask_sure: {text: "Sure?"}
  utter_paid: {text: Paid.}
"""
TOOLS = """
import os
import time

from cuecard import tool


@tool
def pay():
    os.kill(os.getpid(), {number})
    time.sleep(0.1)
"""


@pytest.mark.skipif(os.name != "posix", reason="The signals are POSIX's.")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.processes
def test_a_piped_chat_finishes_its_write_before_a_signal_ends_it(tmp_path, number):
    (tmp_path / "assistant.yml").write_text(ASSISTANT)
    (tmp_path / "tools.py").write_text(TOOLS.format(number=int(number)))
    command = [sys.executable, "-m", "cuecard", "chat", str(tmp_path)]
    lines = "/StartFlow(pay)\n/SetSlot(sure, true)\n" * 2
    # A shell starts its background jobs with SIGINT ignored, and children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    done = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60, preexec_fn=heed)
    assert done.stdout.count("Paid.") == 1 and done.returncode != 0
