"""A benchmark harness for cross-domain and shared-account recommenders."""
