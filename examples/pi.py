"""Estimates pi by throwing darts.

PYTHONPATH=PREFIX/lib/python LAPSE_PROFILING=1 python3 pi.py
"""

import random

import lapse

BATCHES, DARTS = 20, 10_000
scoring = lapse.Section("score")


@lapse.range()
def throw(generator: random.Random) -> list[tuple[float, float]]:
    return [(generator.random(), generator.random()) for _ in range(DARTS)]


def main() -> None:
    generator = random.Random(1)
    hits = 0
    with lapse.range("estimate"):
        for batch in range(1, BATCHES + 1):
            with lapse.lap(batch):
                darts = throw(generator)
                with scoring:
                    hits += sum(x * x + y * y < 1 for x, y in darts)
                lapse.counter("pi", 4 * hits / (batch * DARTS))
    print(f"pi is about {4 * hits / (BATCHES * DARTS):.1f}")


if __name__ == "__main__":
    main()
