"""A controller's law: Python's syntax in, straight-line operations out. It is never executed."""
