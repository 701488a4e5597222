"""The progress bar of a long fit."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")


def track(steps: Iterable[Step], total: int, label: str, progress: bool) -> Iterator[Step]:
    """Yield the steps, under a bar if `progress` is true: a widget in Jupyter, text elsewhere."""
    if not progress:
        yield from steps
        return
    from tqdm.auto import tqdm  # importing it looks for Jupyter, and may warn

    # A notebook saves the bar's first frame, so that frame alone carries no clock.
    bar = tqdm(steps, label, total, bar_format="{desc}: {total_fmt} steps")
    bar.bar_format = None
    yield from bar
