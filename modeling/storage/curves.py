"""A grain's `Curves` as rows, one for each word, and back again."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Executable, Integer, LargeBinary, bindparam, func, null, select

from chronotopic.modeling.curves import Curves, Support
from chronotopic.modeling.storage import packing
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import Grain

_BATCH = 5_000  # Both databases limit the values that one statement may bind.


def _scale(curves: Curves) -> np.float32:
    """Rates are stored as if they were probabilities, so none may be above one."""
    return np.float32(max(curves.rate.max(), 1))


def curve_arrays(curves: Curves) -> dict[str, NDArray[Any]]:
    """What all the words share."""
    rest = {name: getattr(curves, name) for name in ("weight", "position", "bridge")}
    return {"zeta": curves.zeta / _scale(curves), **rest}


def curve_rows(curves: Curves) -> Iterator[tuple[int, bytes, bytes, bytes | None]]:
    support, scale, starts = curves.support, _scale(curves), curves.support.starts.tolist()
    assert curves.spread is not None
    for first in range(0, len(starts) - 1, 500):
        last = min(first + 500, len(starts) - 1)
        block = np.s_[:, starts[first] : starts[last]]
        rates = packing.pack_probabilities(curves.rate[block] / scale)
        spreads = packing.pack_spreads(curves.spread[block])
        for word in range(first, last):
            own = np.s_[:, starts[word] - starts[first] : starts[word + 1] - starts[first]]
            topics = support.topics[starts[word] : starts[word + 1]].astype("<u2")
            listed = topics.tobytes() if topics[-1] == support.n_topics else None
            yield word, rates[own].tobytes(), packing.compress_codes(spreads[own]), listed


@cache
def _query(grain: Grain, spreads: bool) -> Executable:
    """Some epochs of some words. An epoch's rates take as many bytes as the list of topics."""
    c = grain.curves.c
    first, epochs, every = (bindparam(name, type_=Integer) for name in ("first", "epochs", "every"))
    size = func.coalesce(func.length(c.topics), every)
    rates = func.substr(c.probabilities, 1 + first * size, epochs * size, type_=LargeBinary)
    columns = c.word, c.topics, rates, c.spreads if spreads else null()
    return select(*columns).where(c.word.in_(bindparam("words")))


def read_curves(
    snapshot: Snapshot,
    grain: Grain,
    words: Sequence[int],
    *,
    slice_id: int | None = None,
    spreads: bool = False,
) -> Curves:
    """The curves of one word or more, in this order.

    With `slice_id` they have that slice alone, and no spreads; little else leaves the database.
    """
    names = "zeta", "weight", "position", "bridge"
    zeta, weight, position, bridge = (snapshot.array(grain.prefix + name) for name in names)
    first, every = 0, np.arange(len(weight), dtype="<u2").tobytes()
    if slice_id is not None:
        first, one = int(position[slice_id]), slice(slice_id, slice_id + 1)
        zeta = zeta[first : int(np.ceil(position[slice_id])) + 1]
        position, bridge, spreads = position[one] - first, bridge[one], False
    found: dict[int, Any] = {}
    for start in range(0, len(words), _BATCH):
        wanted = {"words": words[start : start + _BATCH], "first": first, "epochs": len(zeta)}
        rows = snapshot.connection.execute(_query(grain, spreads), wanted | {"every": len(every)})
        found.update((row[0], row) for row in rows)
    _, lists, rates, deviations = zip(*(found[word] for word in words), strict=True)
    topics = [listed or every for listed in lists]
    starts = np.cumsum([0, *map(len, topics)]) // 2
    support = Support(len(weight), starts, np.frombuffer(b"".join(topics), "<u2").astype(np.uint16))

    epochs, sizes = len(zeta), np.diff(starts).tolist()
    codes = [np.ndarray((epochs, n), "<u2", value) for value, n in zip(rates, sizes, strict=True)]
    rate, spread = packing.unpack_probabilities(np.hstack(codes)), None
    if spreads:
        spread_codes = [packing.decompress_codes(value, epochs) for value in deviations]
        spread = packing.unpack_spreads(np.hstack(spread_codes))
    return Curves(support, rate, zeta, weight, position, bridge, spread)
