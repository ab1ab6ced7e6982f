"""Offline evaluation: a `Split` gives a `Holdout`, on which `runner` scores recommenders by the `measures`."""
