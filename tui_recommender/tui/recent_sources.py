"""Records an opened source and its What if ratings in the remembered state, and restores them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core.errors import InputError
from .open_request import OpenRequest
from .selection import AdHocProfile, reorder_ratings
from .session import Session
from .state import PATH_OPTIONS, read_state, to_absolute_path, to_stored_paths, update_state


def record_source(request: OpenRequest) -> None:
    """Make the source the most recent one. Opening it without any read option keeps those that it had."""
    if paths := to_stored_paths(request.sources):
        answers = _resolve_paths(request.response_options)
        options = _resolve_paths(request.read_options.get_explicit_values()) | answers
        with update_state() as state:
            source = state.promote_source(paths)
            source.options = options or source.options
            source.answers = answers or source.answers


def get_earlier_answers(request: OpenRequest) -> dict[str, Any]:
    """Return the remembered answers to the reader's questions, without the options that `request` sets itself."""
    source = read_state().find_source(to_stored_paths(request.sources))
    explicit_options = request.read_options.get_explicit_values()
    answers = source.answers if source else {}
    return {name: value for name, value in answers.items() if name not in explicit_options}


def can_remember_ratings(request: OpenRequest) -> bool:
    """Ratings from the command line are temporary, so that they do not replace the remembered ones."""
    return not request.ratings and not request.history and to_stored_paths(request.sources) is not None


def restore_ratings(request: OpenRequest, session: Session) -> Session:
    """Return `session` with the remembered ratings that are valid for its dataset. The others stay in the file."""
    source = read_state().find_source(to_stored_paths(request.sources))
    if source is None or not can_remember_ratings(request):
        return session
    ratings = {}
    for item_id, value in source.ratings.items():
        if session.unrestricted_recommender.dataset.with_catalogue_items().items.find(item_id) is not None:
            with suppress(InputError):
                ratings[item_id] = session.unrestricted_recommender.validate_value(item_id, value)
    session = replace(session, selection=replace(session.selection, ad_hoc_profile=AdHocProfile(ratings)))
    return session.with_rows_of(session.recommender)  # suspends the ratings of items outside the date range


def record_ratings(request: OpenRequest, before: Mapping[str, float], after: Mapping[str, float]) -> None:
    """Store the difference between `before` and `after`, which leaves the ratings that are not displayed intact."""
    if paths := to_stored_paths(request.sources):
        with update_state() as state:
            source = state.promote_source(paths)
            stored_ratings = source.ratings
            for item_id in before.keys() - after.keys():
                stored_ratings.pop(item_id, None)
            stored_ratings.update({item_id: value for item_id, value in after.items() if before.get(item_id) != value})
            source.ratings = reorder_ratings(stored_ratings, after)


def _resolve_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return `options` with absolute paths, so that they work from any directory."""
    resolved = dict(options)
    for name in PATH_OPTIONS:
        if str(options.get(name)).lower() != "none":
            resolved[name] = to_absolute_path(options[name])
    return resolved
