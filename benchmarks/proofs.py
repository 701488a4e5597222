"""Time every proved step of every chapter: ``python -m benchmarks.proofs``."""

import sys

from tools.recording import chapter_paths, proved_steps

LIMIT = 1.0  # seconds of processor time for one step


def main() -> int:
    print("| Chapter | Proved steps | Slowest, s | All, s |\n|:--|--:|--:|--:|")
    slow = []
    for path in chapter_paths():
        steps = proved_steps(path)
        seconds = [step.seconds for step in steps]
        row = f"{path.stem} | {len(steps)} | {max(seconds, default=0):.2f} | {sum(seconds):.1f}"
        print(f"| {row} |", flush=True)
        slow += [(path.stem, step) for step in steps if step.seconds >= LIMIT]
    for chapter, (claim, taken) in slow:
        print(f"{chapter} takes {taken:.2f} s for {claim.left} = {claim.right}", file=sys.stderr)
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main())
