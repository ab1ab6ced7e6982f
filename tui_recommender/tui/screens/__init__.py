"""The main screen and its modal dialogs."""
