"""Carrying a car through time: steps, events and measures."""
