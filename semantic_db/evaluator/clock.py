"""The time of day and waiting, in a form that a recovery can record and replay."""

import time
from itertools import chain, repeat

# Whole seconds since 1970, each with the number of times in a row that it was read.
Readings = list[list[int]]


class Clock:
    def now(self) -> int:
        return int(time.time())

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class RecordingClock(Clock):
    def __init__(self) -> None:
        self.readings: Readings = []

    def now(self) -> int:
        second = super().now()
        if not self.readings or self.readings[-1][0] != second:
            self.readings.append([second, 0])
        self.readings[-1][1] += 1
        return second


class ReplayingClock(Clock):
    """It never waits."""

    def __init__(self, readings: Readings) -> None:
        self._seconds = chain.from_iterable(repeat(second, times) for second, times in readings)

    def now(self) -> int:
        return next(self._seconds, None) or super().now()

    def sleep(self, seconds: float) -> None:
        pass
