from graphlib import TopologicalSorter

import grimp


def test_no_file_imports_itself_through_others():
    """An import that only a type annotation needs does not count: a module and its blocks name each other."""
    graph = grimp.build_graph("tfrewrite", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
