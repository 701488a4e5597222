"""Single measurements. Each needs a process of its own, so that the peak memory is its own."""

import resource
import sys
from collections.abc import Iterable, Iterator
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.metrics import log_loss, root_mean_squared_error

from benchmarks.models import MODELS, prepare
from benchmarks.peers import PEERS
from benchmarks.tasks import GROWTH_SWEEPS, Task, growth_task, load_task


def peak_megabytes() -> float:
    """The most memory that this process has held. Linux counts in KiB, and macOS in bytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def accuracy(name: str, data: str) -> dict[str, float]:
    """Test error, the coverage of 90% intervals if there are any, and the time of the fit."""
    task = load_task(data.removesuffix("+side"), side=data.endswith("+side"))
    if name not in MODELS:
        return _peer(name, task)
    model, X, y = prepare(name, task)
    X_test, y_test = X[task.test], y[task.test]
    start = process_time()
    predictions = model.fit(X[task.train], y[task.train]).predict(X_test)
    figures = {"seconds": process_time() - start, "megabytes": peak_megabytes()}
    if hasattr(model, "predict_proba"):
        return figures | {"error": log_loss(y_test, model.predict_proba(X_test))}
    if hasattr(model, "predict_interval"):
        lower, upper = model.predict_interval(X_test).T
        figures["coverage"] = np.mean((lower <= y_test) & (y_test <= upper))
    return figures | {"error": root_mean_squared_error(y_test, predictions)}


def growth(name: str, n_ratings: int) -> dict[str, float]:
    """A short fit on all the rows, with no search for a penalty: the time of its faster sweep.

    A stopwatch stands in for the progress bar, which every model hands each of its sweeps to.
    """
    ends: list[float] = []

    class Stopwatch:
        def __init__(self, sweeps: Iterable, *_: Any, **__: Any) -> None:
            self.sweeps = sweeps

        def __iter__(self) -> Iterator:
            for sweep in self.sweeps:
                ends.append(process_time())
                yield sweep

    model, X, y = prepare(name, growth_task(n_ratings))
    short = {"n_epochs": GROWTH_SWEEPS, "burn_in": 0, "n_draws": GROWTH_SWEEPS, "progress": True}
    fixed = {"penalty": 4.0, "user_precision": 4.0, "item_precision": 4.0}
    model.set_params(**{key: x for key, x in (short | fixed).items() if key in model.get_params()})
    with patch("tqdm.auto.tqdm", Stopwatch):
        model.fit(X, y)
    return {"seconds": np.diff(ends).min(), "megabytes": peak_megabytes()}


def _peer(name: str, task: Task) -> dict[str, float]:
    run = PEERS[name](task)
    start = process_time()
    predictions = run()
    figures = {"seconds": process_time() - start, "megabytes": peak_megabytes()}
    return figures | {"error": root_mean_squared_error(task.y[task.test], predictions)}
