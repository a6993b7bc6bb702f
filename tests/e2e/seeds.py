"""The seeds that generated tests run."""

import os


def seeds(default: str) -> list[int]:
    """Those of TFREWRITE_SEEDS, which is a list such as 0-199,305."""
    spans = (part.partition("-") for part in os.environ.get("TFREWRITE_SEEDS", default).split(","))
    return [seed for first, _, last in spans for seed in range(int(first), int(last or first) + 1)]
