"""The families of programs, as Hypothesis strategies."""

from dataclasses import replace

from hypothesis import assume, reject
from hypothesis import strategies as st

from .loops import draft_loops
from .operators import draft_operators
from .programs import finish
from .schedules import CpuScheduler, GpuScheduler
from .stages import draft_stages


@st.composite
def plain_programs(draw, drafter):
    return finish(drafter(draw))


@st.composite
def scheduled_programs(draw, is_gpu):
    draft = draft_stages(draw, may_overlap=False)
    program = finish(draft)
    try:
        scheduler = (GpuScheduler if is_gpu else CpuScheduler)(draft, program.module)
    except RuntimeError:  # TVM divides by zero as it estimates some regions
        reject()
    assume(scheduler.run() is not False)
    sch = scheduler.sch
    trace = "\n".join(sch.trace.simplified(False).as_python())
    return replace(program, module=sch.mod, trace=trace, is_gpu=is_gpu)


FAMILIES = {
    "blocks": plain_programs(draft_stages),
    "cpu": scheduled_programs(is_gpu=False),
    "gpu": scheduled_programs(is_gpu=True),
    "loops": plain_programs(draft_loops),
    "operators": plain_programs(draft_operators),
}
