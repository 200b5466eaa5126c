"""A benchmark harness for cross-domain and shared-account recommenders."""

__version__ = "0.2.0"
