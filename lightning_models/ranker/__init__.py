"""`ranker`: cheap models propose candidates, and boosted trees order them."""
