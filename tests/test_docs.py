"""Runs the `console` and `python` blocks of the README and the manual, page by page, in an empty directory.

The output must equal the documented one. A line `...` matches any lines. In a `python` block that has `>>>`
prompts, the results are checked as by doctest.
"""

import doctest
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from tui_recommender.cli.main import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(console|python)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]


def matches_output(expected, actual):
    lines = (
        r"(?:.*\n)*" if line.strip() == "..." else re.escape(line.rstrip()) + r"\n" for line in expected.splitlines()
    )
    return re.fullmatch("".join(lines), "".join(f"{line.rstrip()}\n" for line in actual.splitlines())) is not None


def run_console(block):
    before, *commands = re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)
    assert not before, f"a console block starts with a command:\n{block}"
    for command in commands:
        line, _, expected = command.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "tui-recommender"
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
            status = main(arguments)
        assert matches_output(expected.rstrip(), output.getvalue()), f"$ {line}\n{output.getvalue()}"
        assert status == (2 if "tui-recommender: " in expected else 0), f"$ {line}\n{output.getvalue()}"


def run_python(block, namespace, page):
    if not block.startswith(">>>"):
        exec(compile(block, page, "exec"), namespace)
        return
    examples = doctest.DocTestParser().get_doctest(block, namespace, page, page, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples, clear_globs=False).failed == 0
    namespace.update(examples.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_give_the_documented_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for indent, language, block in BLOCK.findall(page.read_text("utf-8")):
        block = re.sub(f"(?m)^{indent}", "", block)
        if language == "console":
            run_console(block)
        else:
            run_python(block, namespace, page.name)


def test_only_an_ellipsis_line_is_a_wildcard():
    assert matches_output("a\n...\nd", "a\nb\nc\nd\n") and matches_output("a\n...", "a\n")
    assert (
        not matches_output("a\n...\nd", "a\nb\n")
        and not matches_output("a.", "ab\n")
        and not matches_output("a", "a\nb\n")
    )
