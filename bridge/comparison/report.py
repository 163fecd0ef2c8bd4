"""What a comparison found. The fields are also the keys of its JSON."""

import json
from dataclasses import asdict, dataclass

STRUCTURALLY_EQUAL, EQUAL_ON_INPUTS = "structurally equal", "equal on test inputs"
DIFFERENT, NOT_CHECKED = "different", "not checked"


@dataclass(frozen=True)
class Metrics:
    declarations: int
    allocated_bytes: int
    """The sum over the allocations of constant size."""
    dynamic_allocations: int
    barriers: int
    vector_widths: tuple[int, ...]


@dataclass(frozen=True)
class Side:
    """One compiler's program at a stage."""

    pass_name: str | None
    """None where only the other compiler runs a pass."""
    script: str | None = None
    mlir: str | None = None
    metrics: Metrics | None = None


@dataclass(frozen=True)
class Stage:
    name: str
    tvm: Side
    tirbridge: Side
    verdict: str
    reason: str = ""


@dataclass(frozen=True)
class Timing:
    """Seconds for one call."""

    calls: int
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float


@dataclass(frozen=True)
class Build:
    """One compiler's binary. What could not be measured is None."""

    compile_seconds: float | None = None
    run_seconds: Timing | None = None
    library_bytes: int | None = None
    instructions: int | None = None
    """In `code`, if that is assembly or PTX."""
    code_language: str | None = None
    code: str | None = None


@dataclass(frozen=True, repr=False)
class Report:
    function: str
    target: str
    emulated: bool
    arguments: tuple[str, ...]
    agree: bool | None
    """None if the results could not be compared."""
    first_difference: str | None
    """The name of the first stage whose results differ, if the final ones do."""
    faster: str | None
    """Either "tvm" or "tirbridge"; None if they were not timed, or if their quartiles overlap."""
    largest_error: float | None
    stages: tuple[Stage, ...]
    tvm: Build
    tirbridge: Build
    findings: tuple[str, ...]

    def __repr__(self) -> str:
        from .text import render

        return render(self)

    def to_json(self) -> str:
        fields = asdict(self)
        if self.largest_error == float("inf"):  # JSON has no such number
            fields["largest_error"] = "inf"
        return json.dumps(fields, indent=2, allow_nan=False)

    def to_html(self) -> str:
        """One page that needs no other file."""
        from .page import render

        return render(self)
