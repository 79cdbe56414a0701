"""The values of some keys that best explain measured logs, and how sure they are."""
