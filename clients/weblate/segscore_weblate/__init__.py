"""A Weblate check that calls a segscore daemon. Only `checks` imports Weblate."""
