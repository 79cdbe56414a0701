"""A local page on which sliders change a car, and its curves follow."""
