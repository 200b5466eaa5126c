"""The recommenders. Nothing here imports the harness, Ray or Optuna."""
