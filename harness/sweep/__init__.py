"""What a sweep runs next: its plan, resuming, studies and forecasts. Knows nothing of Ray."""
