"""Rules about the source that import-linter and ruff cannot state."""

import ast
import sys
from pathlib import Path

import prover

ROOT = Path(prover.__file__).parent


def test_the_model_and_the_kernel_import_only_the_standard_library():
    for path in [*ROOT.glob("model/*.py"), *ROOT.glob("kernel/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]:
                    own = name.startswith(("prover.model", "prover.kernel"))
                    assert own or name.split(".")[0] in sys.stdlib_module_names, (path.name, name)


def test_every_public_name_exists():
    assert all(getattr(prover, name) is not None for name in prover.__all__)
