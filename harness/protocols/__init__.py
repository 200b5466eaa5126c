"""From the event table to training data and cases: every choice about who sees what."""
