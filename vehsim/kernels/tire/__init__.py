"""One tire's forces."""
