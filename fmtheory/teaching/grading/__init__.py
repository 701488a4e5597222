"""The steps that a course adds to nbgrader, so that no right answer is silently given 0."""
