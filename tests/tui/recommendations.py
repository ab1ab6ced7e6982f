"""The API's recommendations, in the form of the Recommend view's records."""

from dataclasses import fields

from tui_recommender import Recommender
from tui_recommender.tui.recommendation_controller import RECOMMENDATION_COUNT


def get_expected_records(source, user, **options):
    rows = Recommender(source).recommend(user, n=RECOMMENDATION_COUNT, **options)
    return [{field.name: getattr(row, field.name) for field in fields(row)} for row in rows]
