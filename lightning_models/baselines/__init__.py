"""The models that a new method has to beat."""
