import pytest
from support.outputs import collect


@pytest.fixture(scope="session")
def outputs(tmp_path_factory):
    return collect(tmp_path_factory.mktemp("outputs"))
