"""The families of programs, as Hypothesis strategies."""

from dataclasses import replace

from hypothesis import assume
from hypothesis import strategies as st

from .loops import draft_loops
from .schedules import CpuScheduler, GpuScheduler
from .stages import draft_stages


@st.composite
def loop_programs(draw):
    return draft_loops(draw).finish()


@st.composite
def block_programs(draw):
    return draft_stages(draw).finish()


@st.composite
def scheduled_programs(draw, is_gpu):
    draft = draft_stages(draw)
    program = draft.finish()
    scheduler = (GpuScheduler if is_gpu else CpuScheduler)(draft, program.module)
    assume(scheduler.run() is not False)
    sch = scheduler.sch
    trace = "\n".join(sch.trace.simplified(False).as_python())
    return replace(program, module=sch.mod, trace=trace, is_gpu=is_gpu)


FAMILIES = {
    "blocks": block_programs(),
    "cpu": scheduled_programs(is_gpu=False),
    "gpu": scheduled_programs(is_gpu=True),
    "loops": loop_programs(),
}
