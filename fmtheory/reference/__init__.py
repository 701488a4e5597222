"""One numpy function for each formula, and the training loops built from them."""
