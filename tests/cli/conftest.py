import json
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.core.batch.factories import generate_orders
from tests.planted_groups import write_club_files
from tui_recommender import Recommender
from tui_recommender.cli.main import main

SOURCE_FILES = {
    "ratings.csv": "user,item,rating\nIlka,Fern,4\nIlka,Moss,2.5\nOren,Fern,3\nOren,Moss,5\nOren,a=b,4\nPia,Reed,1\n",
    "texts.csv": "user,text\nIlka,tea jam\nOren,tea jam figs\nPia,tea rye\nUma,the\n",
}


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def run_cli(capsys, tmp_path, monkeypatch):
    """A function that runs a command line in this process, in a directory that contains `SOURCE_FILES`."""
    monkeypatch.chdir(tmp_path)
    for name, content in SOURCE_FILES.items():
        Path(name).write_text(content)

    def run(command_line):
        status = main(shlex.split(command_line))
        return CommandResult(status, *capsys.readouterr())

    return run


@pytest.fixture
def assert_rejected(run_cli):
    """A function that asserts that a command line fails with one error message and changes no file."""

    def check(command_line, expected_message):
        result = run_cli(command_line)
        assert (result.status, result.stdout, result.stderr.count("tui-recommender: ")) == (2, "", 1)
        assert expected_message in result.stderr.splitlines()[-1]
        assert {path.name: path.read_text() for path in Path().iterdir()} == SOURCE_FILES

    return check


@pytest.fixture
def club(run_cli):
    """A `Recommender` over club.csv and the labels in people.csv, which are written to the working directory."""
    paths = write_club_files(Path())
    return Recommender(paths["source"], user_labels=paths["user_labels"])


@pytest.fixture
def orders_path(run_cli):
    """The name of a file of generated orders in the working directory."""
    generate_orders().write_csv("orders.csv")
    return "orders.csv"
