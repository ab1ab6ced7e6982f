import subprocess
import sys
from importlib.metadata import version

import tui_recommender


def test_import_is_lazy_and_loads_no_user_interface():
    script = """
import sys, tui_recommender
assert not {"numpy", "importlib.metadata"} & set(sys.modules)
tui_recommender.Recommender("bands").recommend("Hailey")
assert not {"textual", "rich", "numba", "distributed"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_exported_name_exists():
    names = tui_recommender.__all__
    assert [getattr(tui_recommender, name).__name__ for name in names] == names
    assert set(names) <= set(dir(tui_recommender))
    assert not hasattr(tui_recommender, "Model")


def test_version_is_that_of_the_distribution():
    assert tui_recommender.__version__ == version("tui-recommender")
