"""Running a check over a strategy, in a way that depends on the seed and never on the clock."""

from unittest import mock

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.conjecture.providers import HypothesisProvider


def _nothing(*_, **__):
    return None


def search(strategy, check, count, number=0, shrink=True):
    @seed(number)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        report_multiple_bugs=False,
    )
    @given(strategy)
    def run(program):
        check(program)

    with (
        # Else it draws numbers from the source of the loaded modules, and any edit changes the run.
        mock.patch.object(HypothesisProvider, "_maybe_draw_constant", _nothing),
        # A mutant is mostly the same program again, or nearly.
        mock.patch.object(ConjectureRunner, "generate_mutations_from", _nothing),
    ):
        run()
