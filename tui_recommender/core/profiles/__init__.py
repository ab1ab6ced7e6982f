"""Human-readable descriptions of users and items, and full-text search of posts."""
