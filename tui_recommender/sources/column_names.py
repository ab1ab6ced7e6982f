"""Classifies column names into categories, by the names that public data sets and exports use."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

_ID = "(id|ids|idstr|no|nr|num|number|nummer|key|code|ref|index|idx|hash|sha1?|uuid|mbid)"
_NODE = f"(user|node)?{_ID}?"
_PEOPLE = (
    "(reviewer|customer|cust|member|visitor|rater|respondent|participant|player|listener|reader|viewer|person|account"
    "|profile|client|critic|student|learner|buyer|shopper|patron|household|subscriber|voter|judge|poster|sender"
    "|speaker|steam|usuario|cliente|benutzer|nutzer|kunden?|utilisateur)"
)
_ITEMS = (
    "(movie|film|book|product|prod|artist|band|song|track|album|game|anime|show|series|joke|recipe|business"
    "|restaurant|venue|hotel|beer|wine|course|podcast|artikel|produkt|producto|produit)"
)
_AMBIGUOUS_ITEMS = "(app|video|place|article|news|question|object|work)"  # also fields of a post
_AGGREGATE = "avg|average|mean|median|num|total|count|aggregate|weighted|global|community"
_OWN_RATING = "(user|my|your|own|personal|reviewer|customer)s?(rating|score|stars)"
_RATING = (
    "stars|starrating|rating(value|score|outof\\d+)|(review)?overall(rating)?|review(score|rating)|rate|grade|bewertung"
)
_OTHER_RATING = f"(?!.*({_AGGREGATE}|imdb|tmdb|content|mpaa|esrb)|age)(.*ratings?|.*stars)"
_QUANTITY = (
    "(?!.*(stock|available|per|return|refund|cancel|unit)).*(quantity|qty).*"
    "|units(sold)?|menge|anzahl|stück|cantidad|quantit[éeàa]|quantidade|a?antal|ilość|количество|数量"
)
_CURRENCY = "(usd|eur|gbp)?"
_UNITS = "(quantity|qty|units)"
_COUNT = (
    "(play|listen|view|click|purchase|visit|scrobble|watch|download|stream|order|interaction)(s|es|count|counts)"
    "|(n|num|numberof|total)(plays|listens|views|clicks|purchases|visits)|clicked|purchased|bought|click|counts?|cnt|n|freq|frequency|weight"
    "|(item|product|unit)s(viewed|purchased|bought|ordered)"
    "|(hours|minutes|seconds|ms|times)(played|watched|listened)?|(author)?playtime(forever|hours)?"
)
TOTAL_PATTERN = (
    "(grand|sub|row|column)?[ _]?total[se]?( ?g[eé]n[eé]rale?)?|all|sum|count|average|avg|mean|median"
    "|summe|gesamt(ergebnis|summe)?|totaal|итого|合計|总计"
)
_ACTION = "(review|rating|watch|watched|order|invoice|event|purchase|transaction)"
_PAST_ACTION = "(created|rated|reviewed|posted|published|played|watched|viewed|ordered|purchased|paid|sent|occurred)"

# The patterns of each category, the most specific first. Two columns that match the same pattern are tied.
_NAME_PATTERNS = {
    "user": [
        "(user|author|twitter)?(screenname|handle)",
        f"user(pseudo|unique)?{_ID}|iduser|uid",
        "users?",
        "user(name|login|username)|login|nick(name)?",
        f"{_PEOPLE}unique{_ID}",
        f"{_PEOPLE}{_ID}|id{_PEOPLE}",
        _PEOPLE,
        f"(user|{_PEOPLE})email(address)?",
        f"({_PEOPLE}|review)(user|profile)?name",
        "author(username|handle)?|by|from|fromuser",
        f"author{_ID}",
        "author(display)?name",
    ],
    "maybe user": [
        f"(distinct|anonymous|device|cookie){_ID}",
        "(your|billing|contact)?e?mail(address)?(billing)?",
        "(your|full)?name|who|people",
        f"subject{_ID}?|(follower|source|src|trust[eo]r){_NODE}|from(user|node){_ID}?",
    ],
    "order": [f"(order|invoice|transaction|basket|receipt|bill){_ID}?", f"(user)?session{_ID}?"],
    "item": [
        f"(line)?item{_ID}|iditem|iid",
        "items?",
        "asin|isbn|(line)?(item|product|variant)?sku|stockcode",
        f"({_ITEMS}|app|video|article|news|question|object|work){_ID}|id{_ITEMS}|isbn1[03]",
        f"((line)?item|{_ITEMS})(name|title)|{_ITEMS}",
        "(imdb|tmdb|content)id|(item|product)description",
    ],
    "maybe item": [
        f"place{_ID}|{_AMBIGUOUS_ITEMS}(name|title)?",
        "title",
        "subreddit",
        f"(post|tweet|page|story){_ID}|tag|hashtag|page|topic|category",
        f"(followee|target|dst|trustee){_NODE}|(followed|following|friend){_ID}",
        f"(to|recipient|receiver){_NODE}",
    ],
    "value": [
        _OWN_RATING,
        "ratings?",
        _RATING,
        _OTHER_RATING,
        _QUANTITY,
        _COUNT,
        "score|value|val|vote|preference|points",
        "(is)?(recommended|liked)|like|votedup|recommend|strength|label|amount",
    ],
    "rating": [f"{_OWN_RATING}|{_RATING}|{_OTHER_RATING}"],
    "count": [f"{_QUANTITY}|{_COUNT}|amount"],
    "code": [".*(type|code|kind|class|mode|status)"],
    "event": [
        "(event|action|behaviou?r|interaction|feedback|activity|reaction|transaction)(type|name|code)",
        "event|action|behaviou?r|reaction",
    ],
    "status": ["(order|financial|payment|transaction|return|refund|line|item|loan)?status|orderstate"],
    "maybe status": ["(fulfill?ment|delivery|shipping|shipment|purchase)(status|state)|state"],
    "cancelled flag": ["(is|was)?(cancell?ed|voided)(flag)?"],
    "returned flag": ["(is|was)?(returned|returns)(flag)?"],
    "refunded flag": ["(is|was)?refunded(flag)?"],
    "reversal flag": ["(is)?(return|refund|cancell?ation)(flag)?"],
    "disliked flag": ["(is|was)?(disliked?|thumbs?down|downvoted?)(flag)?"],
    "returned amount": [f"{_UNITS}?return(s|ed)?{_UNITS}?|{_UNITS}refunded|refund(ed)?{_UNITS}"],
    "text": [
        "(extendedtweet)?fulltext",
        "text|(tweet|post|message|comment|review|status)(text|body|content)",
        "body|message|tweet|post|(raw)?content|selftext",
        "comment|review|status|caption|sentence|msg|tweets|posts|messages|comments",
    ],
    "time": [
        "timestamp(ms|created|updated|utc)?|unix(review)?time(stamp)?|ts|uts|(date|last)?(updated|modified)(at)?",
        f"(date)?time|{_PAST_ACTION}(at|on|utc)|created|when|utc",
        f"{_ACTION}(timestamp|datetime)",
        f"{_ACTION}?(date|time)(added|rated)?|datum|fecha|day",
    ],
    "maybe time": [
        "(?!.*(releas|publi|birth|join|signup|regist|expir|due|ship|deliver)).*(dat(e|um)?|time|stamp|at).*"
    ],
    "date": [".*(date|datum|fecha|created|timestamp).*"],
    "item label": [
        f"((line)?item|{_ITEMS}|{_AMBIGUOUS_ITEMS}|primary)?title",
        f"((line)?item|{_ITEMS}|{_AMBIGUOUS_ITEMS})name",
        f"item|{_ITEMS}",
    ],
    "description": ["(item|product)?description|bezeichnung"],
    "user label": [f"(user|author|{_PEOPLE})name"],
    "label": ["(display|full)?name|label|group"],
    "heading": ["title|subject"],
    "item attribute": [f"(item|{_ITEMS})?(genres?|category|categories|brand|department|tags)"],
    "unit price": [
        f"(unit|(line)?item)price{_CURRENCY}|price(each|perunit|peritem)|(einzel|stück)preis|prixunitaire|preciounitario",
        f"(product|sales?|selling)?(price|preis|precio|prix){_CURRENCY}",
    ],
    "tags": [".*(genres?|categories|tags|keywords)"],
    "user attribute": [f"(user|{_PEOPLE})?(country|region|city|gender|sex|party|segment|occupation)"],
    "id": [f"{_ID}|(row|response|entry){_ID}?|unnamed\\d*|"],
    # Properties of a row that are neither ids nor values.
    "metadata": [
        f"({TOTAL_PATTERN})(rating|score|votes|answers)?|.*({_AGGREGATE})ratings?|(rating|vote)s?({_AGGREGATE})",
        "(n|num|numberof|total)(votes|ratings|answers|responses|comments|agree|disagree|rated|items)",
        "(user|review|rating|record|order|transaction|group|cluster).*id|age|year|zip(code)?|postcode",
        f".*(price|preis|precio|prix|cost|revenue|discount|subtotal){_CURRENCY}|tax|(line|order)total",
        "likes|retweets|replies|favou?rites|followers|helpful.*|rank",
        "(start|end|completion|recorded)(time|date)|duration.*|progress|status|finished|ipaddress|recipient.*",
        "(location)?(latitude|longitude)|.*recaptchascore",
    ],
}
_COMPILED_PATTERNS = {category: [*map(re.compile, patterns)] for category, patterns in _NAME_PATTERNS.items()}
_NESTABLE_CATEGORIES = ("user", "item", "text", "time")  # matched by a suffix of a path such as `post.author.handle`
_RANKS_PER_LEVEL = 100
_MAX_NAME_LENGTH = 80
_MAX_SAMPLED_NAMES = 200


@lru_cache(4096)
def normalise_name(name: str) -> str:
    """Return `name` in lower case, without spaces, punctuation or a bracketed remark."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]|[\W_]", "", folded) or folded.strip(" #")


def rank_name(name: str, category: str) -> int | None:
    """Return how well `name` matches `category`, or None. 0 is best, and deeper nesting ranks worse."""
    if len(name) > _MAX_NAME_LENGTH:
        return None
    is_nestable = category in _NESTABLE_CATEGORIES or name.lower().endswith("id")
    parts = name.split(".") if is_nestable and category != "id" else [name]
    for level in range(len(parts)):
        suffix = normalise_name(".".join(parts[level:]))
        for rank, pattern in enumerate(_COMPILED_PATTERNS[category]):
            if pattern.fullmatch(suffix):
                return level * _RANKS_PER_LEVEL + rank
    return None


def matches_category(name: str, *categories: str) -> bool:
    return any(rank_name(name, category) is not None for category in categories)


def is_known_name(name: str) -> bool:
    return matches_category(name, *_NAME_PATTERNS.keys() - {"maybe time", "maybe status", "date", "code"})


def find_best_matches[Column](names: Mapping[Column, str], category: str) -> list[Column]:
    """Return the columns whose `names` share the best rank for `category`."""
    ranks = {column: rank for column, name in names.items() if (rank := rank_name(name, category)) is not None}
    best_rank = min(ranks.values(), default=None)
    return [column for column, rank in ranks.items() if rank == best_rank]


def has_id_suffix(name: str) -> bool:
    if re.search(r"(\b|_)(?i:id|asin|isbn|sku)$|[a-z]I[dD]$", name):
        return True
    return normalise_name(name).endswith("id") and matches_category(name, "item", "user")


def is_explicit_user_name(name: str) -> bool:
    """Return whether `name` can only denote users, unlike `author` or `poster`, which also occur in catalogues."""
    normalised = normalise_name(name)
    is_explicit = has_id_suffix(name) or bool(re.search("user|screenname|handle|login|customer|uid", normalised))
    return is_explicit and matches_category(name, "user") and not re.fullmatch(f"author{_ID}", normalised)


def contains_person_noun(name: str) -> bool:
    return bool(re.search(f"user|people|{_PEOPLE}", normalise_name(name)))


def find_item_noun(name: str) -> str | None:
    """Return the type of item that `name` mentions, such as "movie" for `film_id`."""
    match = re.search(_ITEMS, normalise_name(name))
    synonyms = {"film": "movie", "band": "artist", "song": "track", "prod": "product"}
    return None if match is None else synonyms.get(match[0], match[0])


def count_named_roles(names: list[str]) -> int:
    """Return how many of the roles user, item, value (or text) and time are matched by `names`."""
    groups = [("user", "maybe user", "order"), ("item", "maybe item"), ("value", "text"), ("time",)]
    return sum(any(matches_category(name, *group) for name in names[:_MAX_SAMPLED_NAMES]) for group in groups)
