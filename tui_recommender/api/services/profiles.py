"""Describes users and items by their overlap, distinctive features, fans and posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.data.dataset import Dataset, PostDataset
from ...core.data.interactions import to_datetime
from ...core.errors import InputError
from ...core.linalg.arrays import Array, round_significant
from ...core.messages import Notice, quote_name
from ...core.options import check_count
from ...core.profiles import preferences, sentences
from ...core.profiles.overlap import UserOverlap, compute_overlap
from ...core.profiles.post_index import PostIndex, parse_search_terms
from ...core.profiles.preferences import PreferenceConfig
from ...core.profiles.signatures import SignatureBuilder
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ..context import ServiceContext
from ..records import Author, ComparedItem, Fan, FoundPosts, ItemProfile, Likeness, Post, replace_nan_with_none
from ..resolver import UserInput
from ..results import LazyRows, Results


@dataclass(frozen=True)
class ProfileService:
    context: ServiceContext

    def describe_likeness(
        self, user: UserInput | None = None, other: UserInput | None = None, *, text: str | None = None
    ) -> Likeness:
        """Return how two users agree and differ: one sentence, and the items behind it by section."""
        dataset = self.context.dataset
        history, other_history, notices = self.context.resolver.resolve_pair(user, other, text)
        overlap = compute_overlap(dataset, history, other_history, PreferenceConfig())
        verb = self.infer_verb()
        sections: dict[str, Sequence[ComparedItem]] = {
            name: LazyRows(len(positions), partial(_make_compared_item, dataset, overlap, positions))
            for name, positions in overlap.sections.items()
        }
        return Likeness(sentences.describe_user_overlap(dataset, overlap, verb), verb, sections, notices)

    def build_signature(self, user: object) -> list[str]:
        """Return up to three tags that the user prefers more than others do, or else their most distinctive items."""
        builder = self.context.fit_context.memoize("signatures", partial(SignatureBuilder, self.context.dataset))
        return builder.build_signature(self.context.resolver.resolve_user_index(user))

    def describe_item(self, item: object) -> ItemProfile:
        """Return an item's attributes, its numbers of users and fans, and its mean rating or count."""
        index = self.context.resolver.resolve_item_index(item)
        items = self.context.dataset.items
        tags = {name: attribute.get_tags(index) for name, attribute in items.attributes.items()}
        attributes = {name: values for name, values in tags.items() if values}
        users, values = preferences.get_item_users(self.context.fit_context, index)
        fan_count = len(preferences.find_fans(self.context.fit_context, index, PreferenceConfig()))
        mean = 0.0
        if len(users):
            mean = float(round_significant(np.asarray(values.mean(dtype=np.float64))))
        return ItemProfile(items.ids[index], items.get_title(index), attributes, len(users), fan_count, mean)

    def find_fans(self, item: object, n: int = DEFAULT_NEIGHBOUR_COUNT) -> Results[Fan]:
        """Return the `n` users with the highest ratings or counts of `item`."""
        check_count("n", n)
        index = self.context.resolver.resolve_item_index(item)
        users, values = preferences.find_top_fans(self.context.fit_context, index, n)
        user_ids = [self.context.dataset.users.ids[user] for user in users.tolist()]
        return self.context.zip_results(Fan, user_ids, values.tolist())

    def describe_item_similarity(self, item: object, other: object) -> str:
        """Return a sentence on what two items have in common."""
        first, second = map(self.context.resolver.resolve_item_index, (item, other))
        if self.context.dataset.is_catalogue_only(first):
            return sentences.describe_shared_content(self.context.dataset, self.context.load_content(), first, second)
        shared_count = preferences.count_shared_fans(self.context.fit_context, first, second, PreferenceConfig())
        return sentences.describe_item_overlap(self.context.dataset, first, second, shared_count)

    def list_posts(self, user: object = None, search: str = "") -> Results[Post]:
        """Return the posts of `user`, or of all users, that contain every word of `search`, newest first."""
        rows = self.context.make_results(Post, self.find_posts(user, search).posts[:])
        if not rows:
            message = f"No post matches {quote_name(search)}." if search else "The user has no posts."
            rows.notices.append(Notice("no_posts", message, search=search))
        return rows

    def find_posts(
        self,
        user: object = None,
        search: str = "",
        *,
        include_unmatched: bool = False,
        inflect: bool = True,
        reposts: bool = True,
    ) -> FoundPosts:
        """Return the rows of `list_posts` as a lazy sequence. `include_unmatched` appends the remaining posts.

        `inflect=False` matches no other form of a word. `reposts` is as in `search_posts`.
        """
        dataset = self.context.dataset
        index = self.get_post_index()
        scope = None if user is None else index.find_by_author(self.context.resolver.resolve_user_index(user))
        if not reposts:
            scope = np.flatnonzero(~index.is_repost) if scope is None else scope[~index.is_repost[scope]]
        ranks = matches = index.search(search, scope, inflect)
        if include_unmatched:
            ranks = np.concatenate([matches, np.setdiff1d(index.search("", scope), matches, assume_unique=True)])
        posts = LazyRows(len(ranks), lambda row: make_post(dataset, index, ranks[row]))
        terms = [form for term in parse_search_terms(search) for form in (term, *index.find_word_forms(term, inflect))]
        return FoundPosts(posts, len(matches), list(dict.fromkeys(terms)), list_authors(dataset, index, matches))

    def get_post_index(self) -> PostIndex:
        """Return the cached index of the posts. Raises `InputError` for other data."""
        dataset = self.context.fit_context.source_dataset
        if not isinstance(dataset, PostDataset):
            raise InputError(f"This data is {dataset.kind}, and has no posts.")
        return self.context.fit_context.memoize("post index", partial(PostIndex, dataset.posts, len(dataset.users)))

    def infer_verb(self) -> str:
        """Return the verb for what a user does with an item, from the names of the source and its columns."""
        report = self.context.data.report
        return sentences.infer_interaction_verb(self.context.dataset, [report.name, *report.columns.values()])


def _make_compared_item(dataset: Dataset, overlap: UserOverlap, positions: Array, row: int) -> ComparedItem:
    position = positions[row]
    item = overlap.items[position]
    a, b = replace_nan_with_none(overlap.a[position]), replace_nan_with_none(overlap.b[position])
    title = dataset.items.get_title(item)
    return ComparedItem(dataset.items.ids[item], title, a, b, int(dataset.popularity[item]))


def make_post(dataset: Dataset, index: PostIndex, rank: int) -> Post:
    posts, row = index.posts, index.post_order[rank]
    time = None if posts.time is None else to_datetime(posts.time[row])
    return Post(dataset.users.ids[posts.author[row]], time, posts.texts[row])


def list_authors(dataset: Dataset, index: PostIndex, ranks: Array) -> Sequence[Author]:
    """Return the authors of the posts at `ranks`, highest count first."""
    users, post_counts = index.count_by_author(ranks)
    return LazyRows(len(users), lambda row: Author(dataset.users.ids[users[row]], int(post_counts[row])))
