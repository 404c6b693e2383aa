"""Cross-validation that keeps related items together."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from benchbuild.audit.context import AuditContext
from benchbuild.curate.groups import connected_groups
from benchbuild.curate.records import Record

FOLDS = 5
Mask = NDArray[np.bool_]


def folds(context: AuditContext, records: Sequence[Record]) -> Iterator[tuple[Mask, Mask]]:
    """Which records to learn from, and which to predict.

    Connected records share a fold. Otherwise one item of a minimal pair would teach the model the
    wrong answer for the other.
    """
    groups = connected_groups([context.groups[record.id] for record in records])
    sizes, fold_of = [0] * FOLDS, {}
    for group, size in Counter(groups).most_common():
        fold_of[group] = smallest = sizes.index(min(sizes))
        sizes[smallest] += size
    places = np.array([fold_of[group] for group in groups])
    for fold in range(FOLDS):
        if 0 < np.count_nonzero(places == fold) < len(records):
            yield places != fold, places == fold
