import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cuecard.app.cli import main

ECHO = """
slots: {}
flows:
  shout: {description: Shout., nlu_trigger: shout, steps: [{action: shout}]}
  crash: {description: Crash., nlu_trigger: crash, steps: [{action: crash}]}
"""
TOOLS = r"""
import os
from cuecard import Result, tool
print("imported")

@tool(read_only=True)
def shout():
    print("a print")
    os.write(1, b"a write\n")
    return Result(say="[red]hot[/red] :fire: \x1b[2J \u2028")

@tool(read_only=True)
def crash():
    raise KeyError("the vault")
"""


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main(arguments)
        out, err = capfd.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def echo(tmp_path):
    (tmp_path / "echo").mkdir()
    (tmp_path / "echo/assistant.yml").write_text(ECHO)
    (tmp_path / "echo/tools.py").write_text(TOOLS)
    return tmp_path / "echo"


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_help_does_not_import_the_engine():
    script = (
        "import sys, cuecard.app.cli; print(*{'langgraph', 'numpy', 'langchain_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_an_error_is_a_message_and_an_exit_code(run):
    ended = run("chat", "bnak")
    assert (ended.code, ended.out) == (1, "")
    assert "Did you mean 'bank'?" in ended.err
    assert "Traceback" not in ended.err


def test_an_unknown_locale_is_refused(run):
    ended = run("chat", "bank", "--locale", "xx9")
    assert ended.code == 2 and "xx9" in ended.err


def test_piped_lines_are_messages_whatever_their_ends(run):
    ended = run("chat", "bank", "--json", stdin="\ufeffsend 5 to Mia\r\n\r\nyes".encode())
    turns = records(ended.out)
    assert [turn["message"] for turn in turns] == [None, "send 5 to Mia", "", "yes"]
    assert turns[0]["replies"][0]["response"] == "utter_greet"
    assert [call["name"] for call in turns[-1]["tool_calls"]] == ["transfer"]


def test_only_records_reach_stdout(echo):
    command = [sys.executable, "-m", "cuecard", "chat", echo, "--json"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ended = subprocess.run(command, input="/shout\n你好\n".encode(), capture_output=True, env=environment)
    assert [turn["message"] for turn in records(ended.stdout.decode())] == [None, "/shout", "你好"]
    assert all(word in ended.stderr for word in (b"imported", b"a print", b"a write"))


def test_a_tools_words_are_neither_markup_nor_escape_codes(run, echo):
    assert r"[red]hot[/red] :fire: \x1b[2J" in run("chat", "echo", stdin=b"/shout\n").out


def test_the_operator_sees_an_exception_and_the_customer_does_not(run, echo):
    ended = run("chat", "echo", "--debug", stdin=b"/crash\n")
    assert "error: " in ended.err and "the vault" in ended.err and "StartFlow(crash)" in ended.err
    assert "vault" not in ended.out


def test_a_session_resumes_where_it_was(run):
    options = "chat", "bank", "--db", "s.db", "--session", "a"
    run(*options, stdin=b"send 5 to Mia\n")
    ended = run(*options, stdin=b"yes\n")
    assert "transfer_money at collect_confirm" in ended.err
    assert ended.out.startswith("I sent $5.00 to Mia.")


def test_a_session_that_will_not_be_kept_says_so(run):
    assert "will not be kept" in run("chat", "bank", "--session", "a").err


def test_a_new_project_passes_its_checks_and_tests(run, tmp_path):
    assert "cuecard chat 'my shop'" in run("init", "my shop").out
    assert run("check", "my shop", "--strict").code == 0
    ended = run("test", "my shop")
    assert (ended.code, ended.out.splitlines()[-1]) == (0, "2 passed, 0 failed, 0 skipped")
    first = (tmp_path / "my shop/assistant.yml").read_text("utf-8").splitlines()[0]
    assert json.loads((tmp_path / "my shop" / first.partition("=")[2]).read_text()) == json.loads(
        run("schema").out
    )


def test_init_overwrites_nothing(run, tmp_path):
    (tmp_path / "tools.py").write_text("mine")
    ended = run("init", ".", "--from", "bank")
    assert ended.code == 1 and "tools.py" in ended.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_copied_example_works_outside_the_package(run):
    run("init", "mine", "--from", "bank")
    assert run("test", "mine", "mine/tests/transfers.yml::a no sends nothing").code == 0


def test_check_lists_the_mistakes_of_the_assistant_and_its_tests_at_once(run, echo):
    (echo / "more.yml").write_text("\nmod: strict\n")
    (echo / "tests").mkdir()
    (echo / "tests/a.yml").write_text("test_cases:\n- test_case: a\n  steps:\n  - usr: hi\n")
    ended = run("check", "echo")
    assert ended.code == 1
    assert "more.yml:2: error: Unknown key 'mod'" in ended.out
    assert "a.yml:4: error: Unknown key 'usr'. Did you mean 'user'?" in ended.out


def test_a_warning_fails_only_a_strict_check(run, echo):
    (echo / "tests").mkdir()
    (echo / "tests/a.yml").write_text(
        "test_cases: [{test_case: a, steps: [{user: /shout}, {utter: utter_no}]}]"
    )
    assert [run("check", "echo", *more).code for more in ((), ("--strict",))] == [0, 1]
    assert run("test", "echo").code == 1


def test_graph_prints_mermaid_or_writes_a_file(run, tmp_path):
    assert run("graph", "bank").out.startswith("flowchart TD")
    assert run("graph", "bank", "--flow", "block_card", "-o", "f.svg").code == 0
    assert "tool: writes" in (tmp_path / "f.svg").read_text("utf-8")
    assert "Did you mean 'block_card'?" in run("graph", "bank", "--flow", "block").err
    assert "No such file" in run("graph", "bank", "-o", "nowhere/f.svg").err
