import os

import pytest

from gpu_kit.mock import build_mock_driver


@pytest.fixture(scope="session")
def mock_environment(tmp_path_factory):
    """For a child process that is to find the mock driver, even where there is a real one."""
    driver = build_mock_driver(tmp_path_factory.mktemp("driver"))
    return {**os.environ, "LD_LIBRARY_PATH": str(driver.parent), "OPENBLAS_NUM_THREADS": "1"}
