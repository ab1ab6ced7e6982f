"""The command registry. Each command is a module of the same name, with `add_arguments(parser)` and `run(arguments)`.

Only the module of the requested command is imported, which keeps start-up fast.
"""

PROGRAM = "tui-recommender"
DEFAULT_COMMAND = "browse"
COMMANDS = {
    "browse": "open the browser (the default)",
    "info": "what was read, and how",
    "show": "a user's ratings or word vector",
    "timeline": "activity over time, and what rose or fell",
    "search": "the posts that best match a query",
    "neighbours": "who is most like a user",
    "explain": "why two users are near",
    "recommend": "what a user should try next, and why",
    "similar": "the items most like an item",
    "audience": "whom to offer an item to, and why",
    "evaluate": "which method deserves trust on this data",
    "split": "write the training and test rows, for another model",
    "audit": "check any model's lists: coverage, exposure, change",
    "graph": "everybody's neighbours, to a CSV or Parquet file",
    "groups": "what kinds of user there are",
    "report": "the groups, the map and the verdict, as one HTML file",
    "download": "a MovieLens set, from its publisher",
    "cache": "where parsed files are kept; --clear empties it",
}
ALIASES = {"neighbors": "neighbours"}
