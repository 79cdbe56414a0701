"""A tire's description."""
