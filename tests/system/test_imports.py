"""No module depends on itself, however indirectly."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("ordcorpus", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # A circle raises CycleError, which names its modules.
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("ordcorpus.results.result") < order.index("ordcorpus.api.corpus")
