"""Arrival times, in seconds, that other burst detectors have been reported to get wrong."""


def every(first, last, step):
    return list(range(first, last + 1, step))


TIED = every(0, 1000, 100) + 3 * every(1001, 1010, 1) + every(1100, 2000, 100)
LONG_SILENCE = every(0, 799, 1) + every(10_000_000, 10_000_010, 1)
WEAK_THEN_STRONG = (
    every(0, 1000, 100)
    + every(1010, 1150, 10)
    + every(1250, 2250, 100)
    + every(2252, 2330, 2)
    + every(2430, 3430, 100)
)
PAST_TEN_THOUSAND = every(0, 600_000, 60) + every(600_002, 601_000, 2) + every(601_060, 661_000, 60)
OUT_OF_SILENCE = [0, *every(7200, 7258, 2)]
_ONE_DAY = every(0, 25_200, 3600) + every(28_800, 64_500, 300) + every(64_800, 82_800, 3600)
OFFICE_HOURS = [day * 86_400 + second for day in range(14) for second in _ONE_DAY]
NIGHT_SURGE = OFFICE_HOURS + every(871_350, 878_250, 300)
MARCH_DATES = [f"2024-03-{d:02}" for d in range(1, 23) for _ in range(12 if d in (11, 12) else 1)]
