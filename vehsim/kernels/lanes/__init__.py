"""Arithmetic, memory and searches that work alike on one case and on a lane of them."""
