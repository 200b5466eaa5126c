"""From a results folder to statistics and tables. Needs neither torch nor Ray."""
