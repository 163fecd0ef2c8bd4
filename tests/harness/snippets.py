"""Kernels from lines of TVMScript, for tests that make many small ones."""

import textwrap

import tvm
from tvm.script import tirx as T
from tvm.script.tirx import tile as Tx


def kernel(parameters, *statements, s_tir=True):
    body = textwrap.indent("\n".join(statements), "    ")
    source = f"@T.prim_func(s_tir={s_tir})\ndef main({parameters}):\n{body}\n"
    return tvm.script.from_source(source, {"T": T, "Tx": Tx})


def buffers(**described):
    """Parameters from `A="int32[8]"`."""
    parts = {name: text.rstrip("]").split("[") for name, text in described.items()}
    return ", ".join(
        f'{name}: T.Buffer(({shape},), "{dtype}")' for name, (dtype, shape) in parts.items()
    )
