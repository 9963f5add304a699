"""Lets a fuzzer's bytes steer the generators of the property tests."""

from io import BytesIO
from random import Random


class Choices(Random):
    """Each draw uses one byte. When they run out the draws are random, but repeatable."""

    def __init__(self, data):
        super().__init__(data)
        self.unused = BytesIO(data)

    def random(self):
        byte = self.unused.read(1)
        return (byte[0] + super().random()) / 256 if byte else super().random()
