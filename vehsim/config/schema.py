"""A JSON Schema of configs, for editors' completion."""

from typing import Any

from ..declarations.block import Choice, Quantity, fields, is_block
from ..declarations.keys import EFFICIENCY, INPUT_KEYS, LIST_KEYS, MEMORY, PARAMETER, TORQUE_CURVE
from ..declarations.outputs import METRICS, SIGNALS
from ..declarations.parameters import Parameters
from .car.efficiency_map import MAP_KEYS
from .car.inputs import ROAD_AXES, cosine_parts, table_keys
from .output_sections import INTERVAL, REPORTS, TIMES
from .text.units import NUMBER

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_NULL = {"type": "null"}


def _section(properties: Schema, description: str | None = None) -> Schema:
    schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
    # A dotted key stands for nested ones.
    return (
        schema
        | {"patternProperties": {r"\.": {}}}
        | ({"description": description} if description else {})
    )


def _list(item: Schema) -> Schema:
    return {"type": ["array", "null"], "items": item}


def _number(quantity: Quantity) -> Schema:
    limits = {"exclusiveMinimum": quantity.above, "minimum": quantity.at_least}
    limits |= {"exclusiveMaximum": quantity.below, "maximum": quantity.at_most}
    words = "".join(f"|^{word}$" for word in quantity.words)
    schema = {"type": ["number", "string", "null"], "pattern": rf"^\s*{NUMBER}{words}"}
    return schema | {name: limit for name, limit in limits.items() if abs(limit) < float("inf")}


def _table(axes: tuple[str, ...]) -> Schema:
    properties: Schema = dict.fromkeys(table_keys(axes), _TEXT)
    properties |= {
        name: {
            "type": ["array", "string", "integer"],
            "description": "A list, or a column of `file`",
        }
        for name in (*axes, "value")
    }
    return _section(
        properties
        | {"interpolation": {"enum": ["linear", "step"]}}
        | {name: {"type": ["number", "string"]} for name in ("start", "end")}
    )


def _choice_forms(key: str, choice: Choice) -> list[Schema]:
    if key == "tire.vector":
        return [_list({"type": "number"})]
    if f"{key}." in (PARAMETER, MEMORY):
        return [{"type": "object", "additionalProperties": {"type": ["number", "string"]}}]
    numbers = [float(option) for option in choice.options if option[0].isdigit()]
    word: Schema = {"enum": [*choice.options, *numbers]} if choice.options else _TEXT
    return [word, _table(ROAD_AXES)] if key == "tire.surface" else [word]


def _key(key: str, declaration: Quantity | Choice) -> Schema:
    if isinstance(declaration, Choice):
        return {
            "description": declaration.meaning,
            "anyOf": [*_choice_forms(key, declaration), _NULL],
        }
    forms = [_table(("speed",)) if key == TORQUE_CURVE else _number(declaration)]
    if key in LIST_KEYS:
        by_gear = {"type": "object", "additionalProperties": _number(declaration)}
        forms += [_list(_number(declaration)), by_gear]
    if key == EFFICIENCY:
        forms.append(_section({name: {} for name in MAP_KEYS}))
    if key in INPUT_KEYS:
        forms += [
            _table(ROAD_AXES),
            _section({name: _number(part) for name, part in cosine_parts(declaration).items()}),
        ]
    schema = {"description": f"{declaration.meaning} [{declaration.unit}]", "anyOf": forms}
    return schema if declaration.default is None else schema | {"default": declaration.default}


def _block(block: type, prefix: str = "") -> Schema:
    properties = {}
    for name, annotation in fields(block).items():
        if declaration := getattr(block, name, None):
            properties[name] = _key(prefix + name, declaration)
        elif is_block(annotation):
            properties[name] = _block(annotation, f"{prefix}{name}.")
    return _section(properties, block.__doc__)


def config_schema() -> Schema:
    sample = {
        "method": {"enum": ["sobol", "random"]},
        "count": {"type": "number"},
        "seed": {"type": "integer"},
    }
    sweep = {
        "grid": {
            "type": ["object", "null"],
            "description": "Dotted keys, each with a list or {from, to, count, spacing}",
        },
        "sample": _section(sample | {"parameters": {"type": "object"}}),
        "table": {
            "type": ["string", "object", "null"],
            "description": "A CSV file with one case a row",
        },
        "signals": _list({"anyOf": [{"enum": list(SIGNALS)}, {"pattern": "^controller_"}]}),
        "metrics": _list({"anyOf": [{"enum": list(METRICS)}, _TEXT]}),
    }
    schema = _block(Parameters)
    schema["properties"] |= {
        "base": _TEXT | {"description": "Another config to start from"},
        "output": _section(
            {
                "interval": _key("interval", INTERVAL),
                "times": _list(_number(TIMES)),
                "steps": {"type": "boolean"},
            }
        ),
        "report": _section(
            {
                name: _list(_number(level)) | {"description": level.meaning}
                for name, level in REPORTS.items()
            }
        ),
        "measured": _section(
            dict.fromkeys(SIGNALS, _table(ROAD_AXES)),
            "Logs to compare with; each gives an rmse_ metric",
        ),
        "sweep": _section(sweep, "The cases of `vehsim sweep`"),
    }
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "vehsim config"} | schema
