from pathlib import Path

from tirbridge import sources
from tirbridge.dialect import native, tir


def test_syntax_test_has_every_op():
    module = sources.parse(Path(__file__).with_name("syntax.mlir").read_text())
    names = [kind.OPERATION_NAME for kind in vars(tir).values() if hasattr(kind, "OPERATION_NAME")]
    assert "tir.decl_buffer" in names
    assert [name for name in names if not native.find(module.operation, name)] == []
