"""A report as a short table, and the wording that the page shares."""

from collections.abc import Callable, Sequence

from .report import Build, Metrics, Report, Stage

STAGE_HEADINGS = ("stage", "pass of", "verdict", "decls", "bytes", "barriers", "vectors")
_METRICS: tuple[Callable[[Metrics], str], ...] = (
    lambda metrics: str(metrics.declarations),
    lambda metrics: f"{metrics.allocated_bytes}{'+?' if metrics.dynamic_allocations else ''}",
    lambda metrics: str(metrics.barriers),
    lambda metrics: ",".join(map(str, metrics.vector_widths)) or "1",
)


def duration(seconds: float) -> str:
    unit, scale = next(
        (pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= pair[1]), ("us", 1e-6)
    )
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def stage_cells(stage: Stage) -> list[str]:
    owner = "both" if stage.tirbridge.pass_name else "TVM"
    sides = (stage.tvm.metrics, stage.tirbridge.metrics)
    figures = [
        " / ".join("-" if side is None else show(side) for side in sides) if any(sides) else ""
        for show in _METRICS
    ]
    return [stage.name, owner if stage.tvm.pass_name else "tirbridge", stage.verdict, *figures]


def _build_cells(build: Build) -> list[str]:
    timing = build.run_seconds
    cells = [
        build.compile_seconds and duration(build.compile_seconds),
        timing and duration(timing.median),
        timing and f"{duration(timing.lower_quartile)} to {duration(timing.upper_quartile)}",
        timing and timing.calls,
        build.library_bytes,
        build.instructions,
    ]
    return [str(cell or "-") for cell in cells]


def build_rows(report: Report) -> list[Sequence[str]]:
    labels = ("compile time", "median run", "quartiles", "calls", "library bytes", "instructions")
    columns = (_build_cells(report.tvm), _build_cells(report.tirbridge))
    return [("", "TVM", "tirbridge"), *zip(labels, *columns, strict=True)]


def agreement(report: Report) -> str:
    if report.agree is None:
        return "The results could not be compared."
    error = f"The largest error is {report.largest_error:.3g}."
    if report.agree:
        return f"The results agree. {error}"
    return f"The results differ, first at {report.first_difference}. {error}"


def speed(report: Report) -> str:
    theirs, ours = report.tvm.run_seconds, report.tirbridge.run_seconds
    if theirs is None or ours is None:
        return "Emulated kernels are not timed." if report.emulated else "Speed was not compared."
    if report.faster is None:
        return "Neither is faster by more than the spread of the timings."
    ratio = max(theirs.median, ours.median) / min(theirs.median, ours.median)
    return f"{'TVM' if report.faster == 'tvm' else 'tirbridge'} is {ratio:.2f} times as fast."


def title(report: Report) -> str:
    return f"{report.function} on {report.target}{', emulated' if report.emulated else ''}"


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def render(report: Report) -> str:
    first_with_reason = {stage.reason: stage.name for stage in reversed(report.stages)}
    reasons = [f"{name}: {reason}" for reason, name in first_with_reason.items() if reason]
    paragraphs = [
        [title(report), *(f"  {argument}" for argument in report.arguments)],
        [*_table([STAGE_HEADINGS, *map(stage_cells, report.stages)]), "(TVM / tirbridge)"],
        reasons[::-1],
        _table(build_rows(report)),
        [f"finding: {finding}" for finding in report.findings],
        [agreement(report), speed(report)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
