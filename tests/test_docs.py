"""The docs' commands and code run, in the order shown."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?<!<!-- needs a cluster -->\n)^```(sh|python|yaml)\n(.*?)^```", re.M | re.S)
# Outside quotes it has nothing that a shell would read, but for one redirection and a comment.
PLAIN_COMMAND = re.compile(r"""vehsim ([\w\s.,:=/@-]|"[^"$`\\]*")*(> [\w.]+)?\s*(#.*)?""")
SEARCH_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def lines_of(code):
    return code.replace("\\\n", "").splitlines()


def in_a_shell(code):
    environment = os.environ | {"PATH": SEARCH_PATH}
    done = subprocess.run(["sh", "-ec", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def in_this_process(cli, line):
    """Each start of Python would take longer than the command itself."""
    words = shlex.split(line, comments=True)[1:]
    if words[-2:-1] == [">"]:
        write(words[-1], cli(*words[:-2]).out)
    else:
        cli(*words)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_code_runs(cli, page):
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "yaml":
            write(code.splitlines()[0].removeprefix("# "), code)
        elif language == "python":
            exec(code, names)
        elif page.parent != ROOT and all(map(PLAIN_COMMAND.fullmatch, lines_of(code))):
            for line in lines_of(code):
                in_this_process(cli, line)
        # `make` is what runs this test.
        elif not code.startswith("make"):
            in_a_shell(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower(), anchor


def test_the_reference_is_current():
    script = [sys.executable, ROOT / "scripts" / "write_reference.py"]
    assert (
        subprocess.check_output(script, text=True) == (ROOT / "docs" / "reference.md").read_text()
    )
