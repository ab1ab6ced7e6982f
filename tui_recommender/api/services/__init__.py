"""The services behind `Recommender`. Each is stateless, and needs only a `ServiceContext`."""
