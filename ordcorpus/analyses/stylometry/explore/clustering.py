"""Hierarchical clustering, and how well its tree keeps known classes together."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.explore.dissimilarity import dissimilarity
from ordcorpus.analyses.stylometry.explore.inputs import ExploreOptions
from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.analyses.stylometry.explore.results import MapResult
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.multivariate.class_measures import best_clusters
from ordcorpus.util.arrays import encode


def clustered(
    subject: Subcorpus | InputTable,
    wishes: ExploreOptions,
    distance: str | None,
    linkage: str,
    clusters: int | None,
) -> MapResult:
    measured = dissimilarity(subject, wishes, distance)
    material, size = measured.material, len(measured.matrix)
    merges = hierarchy.linkage(squareform(measured.matrix, checks=False), linkage)
    order, (names, codes) = hierarchy.leaves_list(merges), material.classes
    clusters = clusters or max(len(names), 2)
    numbers = np.empty(size, np.int64)
    numbers[order] = (
        1 + encode(pa.array(hierarchy.fcluster(merges, min(clusters, size), "maxclust")[order]))[1]
    )
    others = measured.matrix + np.diag(np.full(size, np.inf))
    texts = np.array(material.texts.names)
    table = material.keyed(
        {
            "cluster": numbers,
            "nearest": texts[others.argmin(axis=1)],
            "distance": others.min(axis=1),
        }
    )
    nodes = np.append(texts, [f"node {step}" for step in range(1, size)])
    steps = {
        "node": nodes[size:],
        "first": nodes[merges[:, 0].astype(int)],
        "second": nodes[merges[:, 1].astype(int)],
        "height": merges[:, 2],
        "texts": merges[:, 3].astype(np.int64),
    }
    tables, notes = {"merges": pa.table(steps), **measured.side_tables()}, list(measured.notes)
    provenance, title = measured.provenance | {"clusters": int(numbers.max())}, f"{linkage} linkage"
    details: dict[str, Any] = {"merges": merges, "axis": f"height, from {measured.name} distances"}
    if numbers.max() < clusters:
        notes.append(
            f"No cut of this tree gives {clusters:,} clusters, so there are {numbers.max()}."
        )
    if names:
        details["best"] = best = best_clusters(merges, codes)
        measures = {"precision": best.precision, "recall": best.recall, "F": best.f}
        members = np.bincount(codes[codes >= 0])
        tables["classes"] = pa.table(
            {"label": names, "texts": members, "node": nodes[best.nodes], **measures}
        )
        provenance["F"] = best.overall
        title += f", F = {best.overall:.2f}"
        notes.append(f"F = {best.overall:.3f}, over the best cluster of each class.")
    picture = MapPlot("tree", title, material.names, material.classes, details)
    return MapResult(table.take(order), tables, provenance, tuple(notes), picture=picture)
