from pathlib import Path

import pytest

from transcript import Transcript, parse_steps, read_cases

CASES = [
    pytest.param(steps, id=f"{path.stem}: {name}")
    for path in sorted(Path(__file__).with_name("transcripts").glob("*.cases"))
    for name, steps in read_cases(path).items()
]


@pytest.mark.parametrize("steps", CASES)
def test_transcript(steps, folder):
    Transcript().run(steps)


@pytest.mark.parametrize(
    "text", ["sa: |a>\n|b>", "sa: |a>", "do: |a", "no: |a>", "no: |a\nsome other cause", ""]
)
def test_the_runner_notices_a_wrong_transcript(text):
    with pytest.raises(AssertionError):
        Transcript().run(parse_steps(text))
