"""Every Python block of the manual runs, top to bottom for each page, and so does every notebook."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from ruamel.yaml import YAML

ROOT = Path(__file__).parent.parent
GUIDES = sorted((ROOT / "docs").glob("*.md"))
REFERENCE = sorted((ROOT / "docs/reference").glob("*.md"))
PAGES = [ROOT / "README.md", *GUIDES, *REFERENCE]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FILE = re.compile(r"# (\S+\.(?:py|yml|md))\n")
"""A block that starts with a comment naming a file is written to that file instead of being run."""


def named(paths):
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


@pytest.mark.manual
@named([page for page in PAGES if re.search("^```(python|yaml|console)$", page.read_text("utf-8"), re.M)])
def test_a_pages_code_runs(path, tmp_path):
    script = ["import pathlib as _pathlib, subprocess as _subprocess"]
    for language, code in BLOCK.findall(path.read_text("utf-8")):
        if language == "yaml":
            YAML(typ="safe").load(code)
        if file := FILE.match(code):
            script.append(
                f"_file = _pathlib.Path({file[1]!r}); _file.parent.mkdir(parents=True, exist_ok=True)"
            )
            script.append(f"_file.write_text({code!r}, 'utf-8')")
        elif language == "python":
            script.append(code)
        elif language == "console":
            script += [
                f"_subprocess.run({line[2:]!r}, shell=True, check=True)"
                for line in code.splitlines()
                if line.startswith("$ ")
            ]
    (tmp_path / "page.py").write_text("\n".join(script), "utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=240,
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        prose = BLOCK.sub("", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert not [page.name for page in GUIDES if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")]


def test_a_guide_links_to_each_reference_page():
    guides = "".join(page.read_text("utf-8") for page in GUIDES)
    assert not [page.name for page in REFERENCE if f"(reference/{page.name}" not in guides]


def test_links_to_sections_name_a_heading():
    prose = {page.resolve(): BLOCK.sub("", page.read_text("utf-8")) for page in PAGES}
    for page, text in prose.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", text):
            headings = re.findall("^#+ (.*)", prose[(page.parent / (target or page.name)).resolve()], re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{page.name} links to {target}#{anchor}"


@pytest.mark.manual
@named(sorted((ROOT / "notebooks").glob("*.ipynb")))
def test_a_notebook_is_committed_with_outputs_and_runs(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": tmp_path}}).execute()
