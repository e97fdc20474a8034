import pytest
from masters import Imported


@pytest.fixture
def course(tmp_path):
    return Imported(tmp_path)
