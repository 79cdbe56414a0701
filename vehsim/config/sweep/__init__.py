"""The cases of a sweep."""
