"""Plant one error at a time, and count how many are caught: ``python -m tools.mutate``."""

import argparse
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from threadpoolctl import threadpool_limits

from tools.mutation import trial
from tools.mutation.mutants import PACKAGES, Mutant, shuffled
from tools.mutation.steps import plant_in_chapters

TARGET = 0.95
EQUIVALENT = Path(__file__).parent / "mutation" / "equivalent.toml"


def tally(mutants: Iterable[Mutant], size: int) -> Counter[str]:
    """Try mutants until `size` have counted. One that cannot be imported is too easy to count."""
    equivalent, counts = tomllib.loads(EQUIVALENT.read_text("utf-8")), Counter[str]()
    for mutant in mutants:
        if counts.total() == size:
            break
        if mutant.name in equivalent:
            outcome, why = "equivalent", equivalent[mutant.name]
        elif (why := trial.caught_by(mutant)) == trial.UNIMPORTABLE:
            continue
        else:
            outcome = "caught" if why else "SURVIVED"
        counts[outcome] += 1
        print(f"{outcome:10} {mutant}\n{'':10} {why or 'no test fails'}", flush=True)
    return counts


def plant_in_source(packages: list[str], seed: int, size: int, only: list[str]) -> bool:
    """Whether the tests catch the target share of the mutants that are not equivalent."""
    pools = {package: shuffled(package, seed) for package in packages}
    if unknown := set(only) - {mutant.name for pool in pools.values() for mutant in pool}:
        raise SystemExit(f"No mutant is called {min(unknown)}. A name changes when its line does.")
    with threadpool_limits(1):
        trial.preload()
        counts = {
            package: tally((m for m in pool if not only or m.name in only), len(only) or size)
            for package, pool in pools.items()
        }
    total = sum(counts.values(), Counter[str]())
    print("\n| Package | Possible | Planted | Caught | Equivalent | Survived |")
    print("|:--" + "|--:" * 5 + "|")
    for package, c in counts.items():
        figures = len(pools[package]), c.total(), c["caught"], c["equivalent"], c["SURVIVED"]
        print(f"| {package} | {' | '.join(map(str, figures))} |")
    real = total["caught"] + total["SURVIVED"]
    print(f"\nCaught {total['caught']} of the {real} that are not equivalent.\n")
    return total["caught"] >= TARGET * real


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutate", description=__doc__)
    parts = [*PACKAGES, "chapters"]
    parser.add_argument("--package", nargs="+", choices=parts, default=parts, help="default: all")
    parser.add_argument("--seed", type=int, default=0, help="which sample to draw (default: 0)")
    parser.add_argument("--size", type=int, default=60, help="mutants per package (default: 60)")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="just these mutants")
    options = parser.parse_args(arguments)
    if options.size < 1:
        parser.error("--size must be at least 1")
    passed = True
    if packages := [package for package in PACKAGES if package in options.package]:
        passed = plant_in_source(packages, options.seed, options.size, options.only)
    if "chapters" in options.package and not options.only:
        passed &= plant_in_chapters(options.seed)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
