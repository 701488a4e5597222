"""What counts as a right answer, by chapter. Tasks, hints and solutions are in the notebooks."""
