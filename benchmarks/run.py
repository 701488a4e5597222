"""Measure everything, keep the raw figures in results.json, and write docs/benchmarks.md."""

import json
import multiprocessing
import os
import platform
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from benchmarks import measure
from benchmarks.models import BASELINES, MODELS
from benchmarks.report import PAGE, RACES, RESULTS, render
from benchmarks.tasks import GROWTH_SIZES, REAL_SETS

REPEATS = 3
PACKAGES = ("numpy", "scipy", "scikit-learn", "smurff", "myfm", "scikit-surprise")


def jobs() -> Iterator[tuple[str, str, str | int]]:
    """Each measurement, its model and its data. Ours and the peer take turns."""
    for data in REAL_SETS:
        for race in RACES * REPEATS:
            yield from (("accuracy", name, data) for name in (race.ours, race.peer))
        raced = {race.ours for race in RACES}
        yield from (("accuracy", name, data) for name in MODELS if name not in raced)
        yield "accuracy", "BayesianFM", f"{data}+side"
    for name in MODELS:
        yield "accuracy", name, "planted"
        if name not in BASELINES:
            yield from (("growth", name, size) for size in GROWTH_SIZES)


def processor() -> str:
    """The processor's model name, which Linux keeps in /proc."""
    if platform.system() != "Linux":
        return platform.processor()
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    os.environ.update(dict.fromkeys(threads, "1"), TQDM_DISABLE="1")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.measure"])
    runs: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    loads = []
    for kind, name, data in jobs():
        with ProcessPoolExecutor(1, context) as process:
            figures = process.submit(getattr(measure, kind), name, data).result()
        runs[name][str(data)].append({key: round(float(x), 5) for key, x in figures.items()})
        loads.append(os.getloadavg()[0])
        print(name, data, runs[name][str(data)][-1], flush=True)
    machine = (
        f"{processor()}, {os.cpu_count()} cores, {platform.system()}, "
        f"mean load {sum(loads) / len(loads):.1f}; Python {platform.python_version()}, "
    ) + ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    results = {"machine": machine, "runs": runs}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    PAGE.write_text(render(results), encoding="utf-8")


if __name__ == "__main__":
    main()
