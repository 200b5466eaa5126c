"""One file for each metric. `evaluation.metric` finds them all."""
