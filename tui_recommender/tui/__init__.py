"""The browser: a Textual application. `keymap.py` declares its key bindings and names their handlers."""
