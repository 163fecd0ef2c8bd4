"""A short, seeded run of the fuzzer, and faults planted in passes that it must find."""

import pytest

from tirbridge.passes.conversion import arithmetic
from tirbridge.passes.gpu import thread_sync
from tirbridge.passes.lowering import blocks

from . import oracle
from .search import search
from .strategies import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_random_programs(family):
    trials = []

    def check(program):
        trials.append(oracle.Trial(program, thorough=len(trials) % 3 == 1))
        trials[-1].run()

    search(FAMILIES[family], check, 7, shrink=False)
    assert len({str(trial.program) for trial in trials}) == 7


def _init_at_every_step(init, rewriter):
    blocks.inline(blocks.query.body(init))
    return blocks.erase(init, rewriter)


# For each fault: what is replaced, and which programs are worth the time of a compile.
FAULTS = {
    "init_at_every_step": (blocks, "lower_init", _init_at_every_step, "blocks", "T.init"),
    "signs_ignored": (arithmetic, "_is_natural", lambda *_: True, "loops", "% T.int32(-"),
    "no_barriers": (thread_sync, "insert_barriers", lambda kernel: None, "gpu", '"shared"'),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_fault_is_found(monkeypatch, fault):
    module, name, replacement, family, needed = FAULTS[fault]
    tried = []

    def check(program):
        oracle.Trial(program, thorough=False).run()

    def check_if_relevant(program):
        if needed in str(program):
            tried.append(program)
            check(program)

    with monkeypatch.context() as patch:
        patch.setattr(module, name, replacement)
        with pytest.raises(AssertionError, match="Arrays are not equal"):
            search(FAMILIES[family], check_if_relevant, 200, shrink=False)
    check(tried[-1])
