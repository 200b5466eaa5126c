"""What a model is given: the event log, histories, item sets, windows and pairs."""
