"""The facade: its signatures, and its use with pickle, threads and forks."""

import inspect
import os
import pickle
import pydoc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401 (it loads a second BLAS)
from scipy.sparse import csr_array
from threadpoolctl import threadpool_info, threadpool_limits

from tui_recommender import Info, InputError, Leaderboard, Neighbour, Recommender
from tui_recommender.core.linalg.blas import limit_blas_threads

PUBLIC_METHODS = [name for name, _ in inspect.getmembers(Recommender, inspect.isfunction) if name[0] != "_"]


def test_textbook_results(bands):
    assert bands.info() == Info("ratings", 8, 8, 50, [])
    assert bands.neighbours("Hailey", k=1) == [Neighbour("Chan", 4.0, 3, False)]
    assert sum(row.part for row in bands.explain("Hailey", "Chan")) == 4
    assert [row.item for row in bands.recommend("Hailey", k=1)] == ["Blues Traveler", "Phoenix", "Slightly Stoopid"]


def test_integers_identify_users_and_items_of_a_matrix():
    model = Recommender(csr_array([[4.0, 2, 0], [3, 5, 4]]))
    assert model.neighbours(0) == [Neighbour("1", 4.0, 2, False)]
    assert [row.item for row in model.recommend({0: 4}, k=5)] == ["1", "2"]


@pytest.mark.parametrize("name", PUBLIC_METHODS)
def test_method_has_its_own_name_and_a_docstring(name):
    method = getattr(Recommender, name)
    assert (method.__name__, method.__qualname__) == (name, f"Recommender.{name}")
    assert method.__doc__


def test_signatures_are_those_of_the_services(bands):
    assert list(inspect.signature(bands.neighbours).parameters) == ["user", "metric", "k", "text", "history"]
    evaluate = inspect.signature(bands.evaluate)
    released_names = ["test", "liked", "metric", "k", "seed", "split", "cut", "repeats", "sample"]
    assert list(evaluate.parameters) == [*released_names, "lists", "lists_only", "at", "by", "rule_keywords"]
    assert evaluate.return_annotation is Leaderboard


def test_help_shows_the_parameters():
    text = " ".join(pydoc.render_doc(Recommender, renderer=pydoc.plaintext).replace(" | ", " ").split())
    assert "fans(self, item: object, n: int = 10)" in text
    assert "*args" not in text


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda model: Recommender(model.data, component=3), "components"),
        (lambda model: Recommender(model.data, components=2.5), "whole number"),
        (lambda model: model.neighbours(), "exactly one of"),
        (lambda model: model.neighbours("Hailey", text="tea"), "exactly one of"),
        (lambda model: model.neighbours("some long sentence"), "no user"),
        (lambda model: model.neighbours({"Phoenix": float("nan")}), "Invalid value"),
        (lambda model: model.neighbours("Hailey", k=0), "whole number"),
        (lambda model: model.explain("Hailey"), "`other=` is required"),
        (lambda model: model.predict("Hailey", "Phenix"), "Phoenix"),
        (lambda model: model.evaluate(k=[]), "whole number"),
    ],
)
def test_invalid_input_raises_input_error(bands, call, expected_message):
    with pytest.raises(InputError, match=expected_message):
        call(bands)


def test_pickle_preserves_the_fitted_models(orders):
    model = Recommender(orders)
    expected = [model.recommend(17801, name) for name in model.recommenders()]
    copy = pickle.loads(pickle.dumps(model))
    assert copy.fit_context._memo.keys() == model.fit_context._memo.keys()
    assert [copy.recommend(17801, name) for name in copy.recommenders()] == expected
    assert pickle.loads(pickle.dumps(expected[0])).notices == expected[0].notices


def test_bound_method_can_be_pickled(bands):
    """A process pool pickles the method in `pool.map(model.neighbours, users)`."""
    assert pickle.loads(pickle.dumps(bands.neighbours))("Hailey") == bands.neighbours("Hailey")


def test_concurrent_fits_give_the_sequential_results(orders):
    names = Recommender(orders).recommenders()
    requests = [(user, name) for user in range(17801, 17805) for name in names]
    shared_model, sequential_model = Recommender(orders), Recommender(orders)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda request: shared_model.recommend(*request), requests))
    assert results == [sequential_model.recommend(*request) for request in requests]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_child_succeeds_or_raises_without_hanging():
    script = """
import os
from tui_recommender import InputError, Recommender
bands, posts = Recommender("bands"), Recommender({"Ilka": "tea jam", "Oren": "tea"})
if os.fork() == 0:
    print(len(bands.recommend("Hailey", exclude=["Phoenix"])), len(bands.evaluate()) > 0, flush=True)
    for task in (lambda: Recommender("bands"), lambda: posts.neighbours(text="tea"), bands.show("Sam").to_polars):
        try:
            task()
        except InputError as error:
            print("spawn" in str(error), flush=True)
    os._exit(0)
os.wait()"""
    process = subprocess.run([sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=60)
    assert process.stdout.split() == ["2", "True", "True", "True", "True"], process.stderr


def test_overlapping_fits_restore_the_blas_thread_count():
    def get_thread_counts():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        initial_counts, first, second = get_thread_counts(), limit_blas_threads(), limit_blas_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)  # the two fits end in the order in which they began
        assert get_thread_counts() == {1}
        second.__exit__(None, None, None)
        assert get_thread_counts() == initial_counts
