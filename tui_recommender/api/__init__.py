"""The Python API, which the commands and the browser also use: ids in, records out. See `recommender.Recommender`."""
