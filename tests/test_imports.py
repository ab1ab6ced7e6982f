import ast
import graphlib
from pathlib import Path

import grimp

import tui_recommender


def find_lazy_names_in_dataclass_fields(module):
    lazy_imports = [node for node in module.body if getattr(node, "is_lazy", False)]
    lazy_names = {alias.asname or alias.name for node in lazy_imports for alias in node.names}
    for node in ast.walk(module):
        if isinstance(node, ast.ClassDef) and "dataclass" in " ".join(map(ast.unparse, node.decorator_list)):
            for field in node.body:
                if isinstance(field, ast.AnnAssign):
                    yield from lazy_names & {getattr(part, "id", None) for part in ast.walk(field.annotation)}


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph("tui_recommender", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules  # a cycle raises CycleError


def test_no_dataclass_field_is_annotated_with_a_lazy_import():
    """`@dataclass` evaluates field annotations, which resolves the import. A `type` alias defers it."""
    violations = [
        f"{path.name}: {name}"
        for path in Path(tui_recommender.__file__).parent.rglob("*.py")
        for name in find_lazy_names_in_dataclass_fields(ast.parse(path.read_bytes()))
    ]
    assert violations == []
