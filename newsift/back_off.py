"""How long to wait after failures in a row."""


def back_off(failures: int, first: float, longest: float) -> float:
    """`first` after one failure, and twice as long after each further one, up to `longest`."""
    return min(first * 2.0 ** min(failures - 1, 64), longest)  # a higher power could overflow
