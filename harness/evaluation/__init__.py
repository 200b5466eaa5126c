"""From scores to ranks and top lists, and the metrics over those."""
