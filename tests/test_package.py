import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import cuecard
from cuecard.assistant import examples


def test_the_exports_are_few_and_all_there():
    assert len(cuecard.__all__) <= 30
    assert all(getattr(cuecard, name).__name__ == name for name in cuecard.__all__)


def test_a_turn_of_buttons_imports_nothing_heavy():
    code = """
import sys, cuecard
cuecard.Assistant.load("bank").compile().invoke({"messages": [("user", "/StartFlow(block_card)")]})
print(*{"chromadb", "spacy", "dateparser", "langchain_openai", "fastapi", "torch"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


@pytest.mark.parametrize("name", examples())
def test_each_example_loads_with_no_warning(name):
    assert cuecard.Assistant.load(name).warnings == []


def test_nothing_tells_users_to_install_the_bare_name():
    root = Path(__file__).parent.parent
    files = [
        *root.glob("*.md"),
        *root.glob("docs/**/*.md"),
        *root.glob("notebooks/*.ipynb"),
        *root.glob("cuecard/**/*.py"),
    ]
    bare = re.compile(r"""(?:install|add) [\\'"]*cuecard(?:\[[\w,{}]*\])?(?! @|\[)""")
    assert [file.name for file in files if bare.search(file.read_text("utf-8"))] == []


def test_no_class_name_is_used_twice():
    sources = Path(cuecard.__file__).parent.rglob("*.py")
    names = [name for path in sources for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.M)]
    assert [name for name, count in Counter(names).items() if count > 1] == []
