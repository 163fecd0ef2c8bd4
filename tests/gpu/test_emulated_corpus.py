"""Every GPU kernel of the corpus gives the reference's result in both thread orders."""

import tirbridge
from corpus.case import CUDA_TARGET
from harness.checks import assert_matches_reference, each_gpu_case


@each_gpu_case
def test_result(case, monkeypatch):
    kernel = tirbridge.compile(case.build(), CUDA_TARGET, emulate=True)
    for order in ("forward", "reverse"):
        monkeypatch.setenv("TIRBRIDGE_THREAD_ORDER", order)
        assert_matches_reference(case, kernel)
