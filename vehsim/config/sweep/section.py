"""Reading the `sweep` section."""

import math
from dataclasses import replace

import numpy as np

from ...declarations.block import Quantity
from ...declarations.keys import LIST_KEYS
from ...declarations.ranges import SIGNED
from .. import limits
from ..car.keys import NUMERIC
from ..frozen import read_only
from ..text.entry import Entry
from .design import Column, Design, Options, Span
from .keys import check_key
from .sampling import Distribution, Sample

NORMAL_CUT = 4


def _holds_only_numbers(key: str, entry: Entry) -> bool:
    if key not in NUMERIC:
        return False
    if entry.is_array_of_numbers:
        return True
    forms = (dict, list) if key in LIST_KEYS else dict
    others = (item for item in entry.items() if not isinstance(item, float))
    return not any(
        isinstance(item, forms) or item in (None, *NUMERIC[key].words) for item in others
    )


def _read_list(key: str, entry: Entry) -> Column:
    check_key(key, entry)
    numeric = _holds_only_numbers(key, entry)
    column = read_only(entry.numbers(NUMERIC[key])) if numeric else Options.of(entry.items())
    if not len(column):
        raise entry.error("has no values")
    return column


def _read_axis(key: str, entry: Entry) -> Column:
    if not entry.is_section or key not in NUMERIC:
        return _read_list(key, entry)
    spacing = entry.children(("from", "to", "count", "spacing")).get("spacing")
    ends = [entry.required(end) for end in ("from", "to")]
    first, last = (end.number(NUMERIC[key]) for end in ends)
    replace(entry, value=[end.value for end in ends]).check_units_agree(NUMERIC[key].unit)
    logarithmic = spacing is not None and spacing.word(("linear", "log")) == "log"
    if logarithmic and first * last <= 0:
        raise entry.error("log spacing needs `from` and `to` of one sign, and neither 0")
    span = Span(first, last, entry.required("count").whole(1, limits.SWEEP_CASES), logarithmic)
    if not NUMERIC[key].whole:
        return span
    index = np.arange(entry.required("count").whole(1, limits.OUTPUT_ROWS))
    return replace(entry, value=span[index].round(6)).numbers(NUMERIC[key])


def _read_normal(given: dict[str, Entry], quantity: Quantity) -> Distribution:
    mean, deviation = given["normal"].pair(Quantity(quantity.unit, **SIGNED))
    given["normal"].check_units_agree(quantity.unit)
    reach = NORMAL_CUT * deviation
    low = given["min"].number(quantity) if "min" in given else mean - reach
    high = given["max"].number(quantity) if "max" in given else mean + reach
    if deviation <= 0 or not low - reach <= mean <= high + reach:
        raise given["normal"].error("needs a deviation above 0, and a mean near min and max")
    return Distribution(low, high, (mean, deviation))


def _read_distribution(key: str, entry: Entry) -> Distribution:
    check_key(key, entry)
    if key not in NUMERIC or NUMERIC[key].whole:
        raise entry.error("does not take any number, so it cannot be sampled. Put it in the grid.")
    quantity, given = NUMERIC[key], entry.children(("uniform", "normal", "min", "max"))
    if given.keys() == {"uniform"}:
        distribution = Distribution(*given["uniform"].pair(quantity))
        given["uniform"].check_units_agree(quantity.unit)
    elif "normal" in given and "uniform" not in given:
        distribution = _read_normal(given, quantity)
    else:
        raise entry.error("must be {uniform: [low, high]} or {normal: [mean, deviation], min, max}")
    low, high = distribution.low, distribution.high
    if low >= high:
        raise entry.error("its lower end must be below its upper end")
    if not (quantity.allows(low) and quantity.allows(high)):
        raise entry.error(
            f"spans {low:g} to {high:g}, but must be {quantity.range}. Add `min` or `max`."
        )
    return distribution


def _read_sample(entry: Entry) -> Sample:
    given = entry.children(("method", "count", "seed", "parameters"))
    parameters = entry.required("parameters").children()
    if not parameters:
        raise given["parameters"].error("has no keys")
    return Sample(
        method=given["method"].word(("sobol", "random")) if "method" in given else "sobol",
        count=entry.required("count").whole(1, limits.SWEEP_CASES),
        seed=given["seed"].whole(0, 2**53) if "seed" in given else 0,
        parameters={key: _read_distribution(key, item) for key, item in parameters.items()},
    )


def read_cases(entry: Entry) -> dict[str, Column]:
    """Columns of one length, from a file or a mapping of lists."""
    if not entry.is_section:
        from .case_file import read_case_file

        return read_case_file(entry)
    table = {key: _read_list(key, column) for key, column in entry.children().items()}
    if len(set(map(len, table.values()))) > 1:
        lengths = ", ".join(f"{key} has {len(column)}" for key, column in table.items())
        raise entry.error(f"the lists must be of one length, but {lengths}")
    return table


def _names(entry: Entry) -> tuple[str, ...]:
    return tuple(str(name).strip().lower() for name in entry.as_list().items())


def read_design(entry: Entry) -> Design | None:
    given = entry.children(("grid", "sample", "table", "signals", "metrics"))
    if not given:
        return None
    design = Design(
        table=read_cases(given["table"]) if "table" in given else {},
        grid={key: _read_axis(key, axis) for key, axis in entry.find("grid").children().items()},
        sample=_read_sample(given["sample"]) if "sample" in given else None,
        signals=_names(entry.find("signals")),
        metrics=_names(entry.find("metrics")),
    )
    if not design.keys:
        raise entry.error("needs a grid, a sample or a table")
    if twice := [key for key in design.keys if design.keys.count(key) > 1]:
        raise entry.error(f"{twice[0]} is swept twice")
    if design.size > limits.SWEEP_CASES:
        raise entry.error(f"has {design.size:,} cases, past the limit of {limits.SWEEP_CASES:,}")
    if math.prod(design.variant_shape) > limits.SWEEP_VARIANTS:
        raise entry.error(f"has over {limits.SWEEP_VARIANTS:,} combinations of words and files")
    return design
