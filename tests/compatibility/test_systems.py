"""A build for another system, beside the one in build/dev."""

from pathlib import Path

import pytest
from support import COMMAND, ROOT, GiB, gpu, run
from support.programs import LAUNCHER

pytestmark = pytest.mark.skipif(not LAUNCHER, reason="it needs a build for another system")

NATIVE = ROOT / "build/dev/bin/whichgpu"
QUESTIONS = [["--json", "--all"], ["show", "--json"], ["doctor", "--json"], ["pick", "--json"]]


def assert_same_answers(box, recording):
    for question in QUESTIONS:
        words = (*question, "--from", recording)
        here, there = run(NATIVE, *words, env={}), box.execute(COMMAND, *words)
        assert here.stdout and (there.status, there.stdout) == (here.status, here.stdout)


@pytest.mark.parametrize(
    "recording", sorted(Path(__file__).parent.glob("stored/*.jsonl")), ids=lambda path: path.stem
)
def test_a_recording_from_linux_gives_the_same_answers_there(machine, recording):
    assert_same_answers(machine(), recording)


def test_a_recording_from_there_gives_the_same_answers_here(machine):
    box = machine("K40", gpu("H100", used=30 * GiB))
    recording = box.folder / "recording"
    recording.write_text(box.run("record").ok().stdout, encoding="utf-8")
    assert_same_answers(box, recording)
