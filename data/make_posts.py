"""Generate posts.csv: 25,000 synthetic users who write about overlapping hobbies.

Run `python data/make_posts.py`. The seed is fixed, so the output is reproducible byte for byte.
"""

import csv
import itertools
import random
import re
from pathlib import Path
from typing import NamedTuple

USER_COUNT = 25_000

# Format: NAME POPULARITY > RELATED_TOPICS, and on the next two lines NOUNS: ACTIVITIES.
_TOPIC_DEFINITIONS = """
coffee 9 > baking books
  espresso, fresh beans, oat lattes, cold brew, decaf, dark roast, filter coffee: pulling espresso, roasting beans,
  grinding beans, steaming oat milk, pouring latte art, brewing filter coffee, tasting espresso, trying a new cafe
baking 7 > coffee cooking
  sourdough, rye bread, scones, bagels, pastry, brioche, lemon cake: baking bread, kneading dough, icing a cake,
  feeding my sourdough starter, rolling pastry, baking scones, shaping bagels, proofing dough
cooking 8 > baking garden
  curry, noodles, risotto, lentil soup, garlic, roast tomatoes, dumplings: cooking curry, simmering soup,
  frying noodles, folding dumplings, stirring risotto, chopping garlic, roasting tomatoes, cooking for friends
garden 6 > cooking birds
  roses, seedlings, fresh herbs, tulips, ferns, compost, ripe tomatoes: planting tulips, watering seedlings,
  pruning roses, growing tomatoes, turning compost, weeding the garden, planting garlic, growing herbs
birds 3 > hiking photos
  herons, owls, warblers, finches, swifts, kestrels, birdsong: watching herons, counting swifts, sketching finches,
  listening for owls, filling the bird feeder, spotting warblers, watching birds by the lake, spotting a kestrel
hiking 6 > birds travel
  forest trails, ridges, summits, glaciers, canyons, hills, mountain huts: hiking a ridge, climbing hills,
  reading trail maps, camping by the lake, breaking in boots, hiking to the summit, packing a tent, walking the forest
running 7 > hiking cycling
  marathons, intervals, muddy trails, sprints, long runs, hills, relays: running intervals, running hills,
  training for a marathon, racing sprints, running laps, stretching sore legs, testing running shoes, pacing a friend
cycling 5 > running travel
  gravel bikes, steep hills, new wheels, tandems, disc brakes, bike lanes, long rides: riding gravel, fixing a puncture,
  oiling the bike chain, riding to work, truing wheels, racing my bike, climbing hills, adjusting gears
football 10 > running games
  derbies, penalties, strikers, late goals, cup finals, away matches, football: watching the match, playing football,
  coaching the juniors, practising penalties, cheering our keeper, scoring goals, watching the derby, blaming referees
games 8 > code films
  puzzles, chess, side quests, dungeons, boss fights, roguelikes, board games: playing chess, solving puzzles,
  clearing dungeons, beating the final boss, streaming games, modding games, playing roguelikes, studying chess openings
code 7 > games space
  Python, compilers, databases, shell scripts, parsers, unit tests, Rust: debugging Python, writing a parser,
  profiling the database, reviewing code, writing tests, learning Rust, restarting servers, deleting old code
space 4 > code photos
  comets, planets, rockets, galaxies, meteors, eclipses, dark skies: watching meteors, tracking a comet,
  photographing galaxies, observing Saturn, aiming the telescope, watching a rocket launch, mapping stars, moon gazing
photos 4 > travel films
  portraits, landscapes, film cameras, sunsets, street photos, prints, old lenses: shooting portraits, editing photos,
  developing film, photographing sunsets, framing prints, testing a new lens, shooting landscapes, scanning negatives
films 8 > books music
  thrillers, westerns, comedies, documentaries, film noir, sequels, musicals: watching westerns, reviewing films,
  rewatching comedies, queuing at the cinema, ranking sequels, watching a thriller, bingeing trailers, making a film
books 7 > films coffee
  novels, poetry, thrillers, memoirs, essays, fantasy, bookshops: reading a novel, writing poetry, reading essays,
  browsing the library, hosting book club, finishing a memoir, reviewing books, rereading the classics
music 9 > films coffee
  jazz, blues, ballads, vinyl records, live gigs, guitar solos, piano music: playing guitar, practising piano,
  recording a song, learning chords, playing drums, rehearsing with the band, writing songs, listening to jazz
travel 6 > photos cooking
  islands, night trains, hostels, street markets, ferries, old towns, road trips: exploring Lisbon, visiting Kyoto,
  booking trains, planning a trip, packing a suitcase, catching the ferry, exploring markets, island hopping
pets 8 > garden hiking
  puppies, kittens, rescue dogs, sleepy cats, terriers, rabbits, beagles: walking the dog, feeding the cats,
  training a puppy, fostering kittens, visiting the vet, brushing the cat, playing fetch, bathing our beagle
"""


class Topic(NamedTuple):
    popularity: int
    related_topics: list[str]
    nouns: list[str]
    activities: list[str]


TOPICS = {
    name: Topic(int(popularity), related.split(), *(re.split(r",\s+", phrases) for phrases in lists))
    for name, popularity, related, *lists in re.findall(r"(\w+) (\d+) > (.+)\n  (.+): (.+\n.+)", _TOPIC_DEFINITIONS)
}
# The filler is stop words and rare words, so that the most frequent words of the vocabulary are topical.
TEMPLATES = [
    "{activity} {time}. {sentiment} {noun} and {other_noun}.",
    "{activity} {time}, then {other_activity}.",
    "{sentiment} {noun}, but not as much as {activity}.",
    "Who else is {activity}? {sentiment} {noun} and {other_noun}.",
    "{noun}, {other_noun} and {activity}: what more is there?",
    "Was {activity} {time}, and now I am all about {noun}.",
    "{noun} or {other_noun}? {sentiment} both.",
    "From {activity} to {other_activity}, and {noun} after that.",
    "Why is {activity} so much {comparative} than {other_activity}?",
    "{activity} {time}. What about {noun}?",
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
TIME_PHRASES = [
    *["again", "just now", "once more"] * 8,
    *(f"on {day}" for day in WEEKDAYS),
    "today",
    "tonight",
    "after lunch",
]
SENTIMENT_PHRASES = [*["I am so into", "I am all for", "I am very into"] * 7, "I love", "I enjoy", "I adore", "I miss"]
COMPARATIVES = ["harder", "nicer", "easier", "better", "calmer", "slower", "simpler", "trickier"]
FIRST_NAMES = """
    ada aiko alan alba amir ana arjun asha axel bea ben bianca bo bruno carla chen chloe cyrus dalia dario deepa
    diego edith eli elena emeka emma enzo erin ezra farah felix finn freya gabe gita grace hana hassan hugo ida igor
    imani ines ivan jade jamal jin jonas juno kai kamala karl keiko kofi lara leila leo lina luca mae malik maya mei
    milo mina nadia nico nina noah nora olga omar oscar pablo paula petra priya quinn rafa ravi remy rosa ruth sam
    sana sara sofia sven tariq tess theo tomas uma vera victor wanda wei xavi yara yuki yusuf zane zara zoe
"""
SURNAME_PREFIXES = """
    ash birch black brook clay cold elm fair fern glen green hart hazel high lock mill north oak red stone
"""
SURNAME_SUFFIXES = """
    bank by croft dale field ford gate hill holm land ley more ridge ton well wick wood worth
"""


def generate_post(rng: random.Random, topic: str, favourite_nouns: list[str]) -> str:
    fields = {}
    fields["activity"], fields["other_activity"] = rng.sample(TOPICS[topic].activities, 2)
    fields["noun"], fields["other_noun"] = rng.sample(favourite_nouns, 2)
    fields["time"] = rng.choice(TIME_PHRASES)
    fields["sentiment"] = rng.choice(SENTIMENT_PHRASES)
    fields["comparative"] = rng.choice(COMPARATIVES)
    text = rng.choice(TEMPLATES).format_map(fields)
    return f"{text[0].upper()}{text[1:]} #{topic}"


def generate_user_posts(rng: random.Random) -> list[str]:
    (primary,) = rng.choices(list(TOPICS), [topic.popularity for topic in TOPICS.values()])
    secondary = rng.choice(TOPICS[primary].related_topics)
    favourite_nouns = {topic: rng.sample(TOPICS[topic].nouns, 5) for topic in (primary, secondary)}
    (post_count,) = rng.choices([1, 2, 3, rng.randint(4, 9), rng.randint(10, 60)], [62, 28, 6, 3.4, 0.6])
    topics = [primary, *rng.choices([primary, secondary], [3, 2], k=post_count - 1)]
    return [generate_post(rng, topic, favourite_nouns[topic]) for topic in topics]


def write_posts(path: Path) -> None:
    rng = random.Random(2024)
    name_parts = map(str.split, (FIRST_NAMES, SURNAME_PREFIXES, SURNAME_SUFFIXES))
    names = [f"{first_name}_{prefix}{suffix}" for first_name, prefix, suffix in itertools.product(*name_parts)]
    rows = [(user, text) for user in rng.sample(names, USER_COUNT) for text in generate_user_posts(rng)]
    rng.shuffle(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("user", "text"), *rows])


if __name__ == "__main__":
    write_posts(Path(__file__).with_name("posts.csv"))
