"""Plain `torch.nn` parts that models share."""
