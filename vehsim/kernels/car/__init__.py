"""The car's equations."""
