import itertools

import pytest
from support import Machine

# These need a real GPU or Slurm, and run only when named: pytest tests/hardware
collect_ignore = ["hardware", "slurm"]


@pytest.fixture
def machine(tmp_path):
    """Builds a simulated machine: machine("H100", gpu("K40", used=GiB), cuda="old"). See fakes/README.md."""
    numbers = itertools.count()
    made = []

    def build(*gpus, **options):
        made.append(Machine(tmp_path / f"machine{next(numbers)}", *gpus, **options))
        return made[-1]

    yield build
    for each in made:
        each.stop_processes()
