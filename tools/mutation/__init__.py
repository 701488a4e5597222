"""The parts of `tools.mutate`: errors planted in the source, and in the chapters' steps."""
