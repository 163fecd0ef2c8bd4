from functools import partial

import pytest


@pytest.fixture(params=[False, True], ids=["literal", "optimized"])
def build_both_ways(request, build):
    """`build`, without and with the optimizer."""
    if request.config.getoption("--backend") == "tvm":
        pytest.skip("TVM has one way, and ends the process on some of these programs")
    return partial(build, optimize=request.param)
