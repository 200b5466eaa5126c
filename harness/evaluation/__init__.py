"""From scores to ranks to per-case metrics."""
