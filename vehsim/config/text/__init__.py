"""From what a user typed to a tree of values in SI."""
