"""Running a check over a strategy, in a way that depends on the seed and never on the clock."""

from hypothesis import HealthCheck, Phase, given, seed, settings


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
        try:
            check(program)
        except BaseException as error:
            error.add_note(str(program))
            raise

    run()
