"""A benchmark harness for cross-domain and shared-account recommenders."""

__version__ = "0.1.0"
