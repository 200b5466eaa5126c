"""One YAML file per model. This file only makes them importable as package data."""
