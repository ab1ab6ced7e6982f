"""Recommenders. `base` defines their interface, `registry` lists them, and `top_n` ranks their scores."""
