import importlib
import sys

import pytest

import chronotopic.modeling
from chronotopic.modeling.compute import kernel_cache

MODULES = {
    "trial_constant": "FACTOR = 2",
    "trial_part": """
from chronotopic.modeling.compute.simd import inlined
from chronotopic.modeling.trial_constant import FACTOR

@inlined
def scaled(x):
    return x * FACTOR
""",
    "trial_kernel": """
from chronotopic.modeling.compute.simd import kernel
from chronotopic.modeling.trial_part import scaled

@kernel
def run(x):
    return scaled(x)
""",
}


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Imports a kernel of three files as a new process would."""
    for name, source in MODULES.items():
        (tmp_path / f"{name}.py").write_text(source)
    package = chronotopic.modeling
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setattr(kernel_cache, "_ROOT", tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        kernel_cache._source_digest.cache_clear()
        for name in MODULES:
            sys.modules.pop(f"chronotopic.modeling.{name}", None)

    def load():
        forget()
        return importlib.import_module("chronotopic.modeling.trial_kernel").run

    yield load
    forget()


def test_a_kernel_is_compiled_again_only_when_source_that_it_uses_changes(fresh_kernel, tmp_path):
    first = fresh_kernel()
    assert (first(5), first(0.25)) == (10, 0.5)
    second = fresh_kernel()
    assert (second(0.25), second(5)) == (0.5, 10)
    assert second.stats.cache_hits.total() == 2

    (tmp_path / "trial_constant.py").write_text("FACTOR = 3")
    assert fresh_kernel()(5) == 15
    assert len(list(tmp_path.glob("__pycache__/*.nbc"))) == 1


def test_a_kernel_runs_where_nothing_can_be_written(fresh_kernel, tmp_path, monkeypatch):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # No folder can be made in a file, even by root.
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(blocked))
    assert fresh_kernel()(5) == 10
