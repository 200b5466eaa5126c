"""From a network's summary of a history to item scores and losses."""
