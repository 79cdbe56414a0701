"""The car's keys, and the rules between them."""
