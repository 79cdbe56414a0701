"""A law means what Python means, on one case and in lanes, and any other text is refused."""

import math
import pickle
import random
import traceback
import warnings
from pathlib import Path

import numpy as np
import pytest

from vehsim.config.law.names import MOST_NAMES
from vehsim.config.law.parse import LawError, parse_law
from vehsim.config.law.syntax import MOST_CHARACTERS, MOST_NESTING
from vehsim.declarations.block import Column
from vehsim.declarations.law import INPUTS, OUTPUTS
from vehsim.kernels.car.law import run_law
from vehsim.kernels.jit import Entry
from vehsim.kernels.lanes.memory import allocate, cells, column_offset, lane, member, viewer
from vehsim.kernels.lanes.primitives import LANES

PARAMETERS, MEMORY = ("kp", "ki"), ("total", "last")
GIVEN = (*INPUTS, *PARAMETERS, *MEMORY)
PYTHON = {
    "clip": lambda x, low, high: min(max(x, low), high),
    "sqrt": math.sqrt,
    "exp": math.exp,
    "sin": math.sin,
    "interp": lambda *arguments: float(np.interp(*arguments)),
}


class Bench:
    operations: Column


bench_in, after = viewer(Bench, LANES), member(Bench)


@Entry
def _run(memory, size, in_lanes):
    bench = bench_in(memory)
    if in_lanes:
        run_law(bench.operations, size, cells(after(bench, 1)))
    else:
        for i in range(LANES):
            run_law(bench.operations, size, cells(lane(after(bench, 1), i)))


def run(law, given):
    """The results and the faulting line in each lane, which scalars and lanes must agree on."""
    template = np.full(1 + law.register_count, np.nan)
    template[0] = column_offset(0, template.size, 0)
    loaded = {place: given.get(name, 0) for name, place in law.registers.items()} | law.constants
    outcomes = []
    for in_lanes in False, True:
        memory = allocate(template, law.operations)
        registers = memory[LANES : template.size * LANES].reshape(-1, LANES)
        for place, value in loaded.items():
            registers[place] = value
        before = registers[list(loaded)]
        _run(memory, law.operations.size, in_lanes)
        assert registers[list(loaded)].tobytes() == before.tobytes()
        outcomes.append(registers[[*law.results.values(), law.fault]])
    scalars, lanes = (np.where(np.isnan(each), np.nan, each).tobytes() for each in outcomes)
    assert scalars == lanes
    return dict(zip(law.results, outcomes[0], strict=False)), outcomes[0][-1]


def compare_with_python(text, given, parameters=PARAMETERS, memory=MEMORY):
    """Returns the number of lanes in which Python raised."""
    results, faults = run(parse_law(text, parameters, memory), given)
    code = compile(text, "law", "exec")
    for i in range(LANES):
        names = {name: float(values[i]) for name, values in given.items()}
        found = {name: values[i] for name, values in results.items()}
        try:
            exec(code, dict(PYTHON), names)
        except (ArithmeticError, ValueError) as error:
            line = traceback.extract_tb(error.__traceback__)[1].lineno
            assert not np.isfinite(list(found.values())).all(), text
        else:
            expected = {name: float(names[name]) for name in (*OUTPUTS, *memory) if name in names}
            np.testing.assert_equal(
                {name: value + 0.0 for name, value in found.items()},  # Zero's sign has no effect.
                {name: value + 0.0 for name, value in expected.items()},
                text,
            )
            line = 0
        assert faults[i] == line, text
    return np.count_nonzero(faults)


def random_expression(rng, names, depth):
    def part():
        return random_expression(rng, names, depth - 1)

    def joined(operators):
        return part() + "".join(f" {rng.choice(operators)} {part()}" for _ in range(count))

    if depth == 0 or rng.random() < 0.15:
        return rng.choice(names if rng.random() < 0.75 else ["0", "1", "2", "0.1", "2.5", "True"])
    count = rng.choice([1, 1, 2])
    knots = sorted(rng.sample([-3, -1, 0, 0.3, 1, 2.5], count + 1))
    forms = [
        lambda: joined(["+", "-", "*"]),
        lambda: joined(["+", "-", "*", "/", "//", "%"]),
        lambda: joined(["<", "<=", ">", ">=", "==", "!="]),
        lambda: joined(["and", "or"]),
        lambda: f"{rng.choice(['-', '+', 'not '])}{part()}",
        lambda: f"{part()} ** {rng.choice([-2, -1, 0, 1, 2, 3.0])}",
        lambda: f"{part()} if {part()} else {part()}",
        lambda: f"{rng.choice(['abs', 'sqrt', 'exp', 'sin'])}({part()})",
        lambda: f"{rng.choice(['min', 'max'])}({joined([','])})",
        lambda: f"clip({part()}, {part()}, {part()})",
        lambda: f"interp({part()}, {knots}, [{joined([','])}])",
    ]
    return f"({rng.choice(forms)()})"


def random_block(rng, names, depth):
    """Lines of a law. `names` gains what they set on every path."""
    lines = []
    for _ in range(rng.randint(1, 3)):
        if depth and rng.random() < 0.4:
            heads = ["if", *["elif"] * rng.randint(0, 2), *["else"] * rng.randint(0, 1)]
            scopes = [list(names) for _ in heads]
            for head, scope in zip(heads, scopes, strict=True):
                test = "" if head == "else" else f" {random_expression(rng, names, 2)}"
                lines += [f"{head}{test}:"]
                lines += [f"  {line}" for line in random_block(rng, scope, depth - 1)]
            if "else" in heads:
                names[:] = [name for name in scopes[0] if all(name in scope for scope in scopes)]
        else:
            target = rng.choice(["a", "b", *MEMORY])
            sign = rng.choice(["=", "=", "+=", "-=", "*=", "%="]) if target in names else "="
            lines.append(f"{target} {sign} {random_expression(rng, names, rng.randint(0, 3))}")
            names.append(target)
    return lines


def random_law(rng):
    names = [*rng.sample(INPUTS, 3), *PARAMETERS, *MEMORY]
    lines = random_block(rng, names, 2)
    for output in rng.sample(OUTPUTS, rng.randint(1, 2)):
        lines.append(f"{output} = {random_expression(rng, names, 2)}")
    return "\n".join(lines)


def random_inputs(seed, names=GIVEN):
    rng = np.random.default_rng(seed)
    shape = len(names), LANES
    ties = rng.choice([-1, 0, 0.1, 0.3, 1, 2], shape)
    values = np.where(rng.random(shape) < 0.3, ties, rng.normal(1, 2, shape))
    return dict(zip(names, values, strict=True))


def test_random_laws_give_what_python_gives():
    laws = 500
    raised = sum(
        compare_with_python(random_law(random.Random(seed)), random_inputs(seed))
        for seed in range(laws)
    )
    assert 0.1 < raised / (laws * LANES) < 0.6


EDGES = [0, -0.0, 0.1, 0.3, -0.3, 1, -1, 3, 709.7, 710, -750, 1e16, 1e200, -1e200, 5e-324]
EDGES += [math.inf, -math.inf, math.nan]


@pytest.mark.parametrize(
    "expression",
    [
        *(f"kp {sign} ki" for sign in ["/", "//", "%", "<", ">=", "==", "!=", "and", "or"]),
        *(f"kp ** {exponent}" for exponent in [-3, -2, 0, 2, 3, 1001]),
        *(f"{function}(kp)" for function in ["abs", "sqrt", "exp", "sin", "not "]),
        *("min(kp, ki)", "max(kp, ki)", "clip(kp, ki, 1)", "interp(kp, [-1, 0.3, 3], [2, 7, 1])"),
        *("interp(kp, [1], [ki])", "min(1, 1 / kp)", "exp(kp) > 0", "1 / 0 if kp else 2"),
        *("kp and 1 / kp", "kp <= 0 or sqrt(kp)", "0 < kp < 1 / kp", "1e308 * 10 > kp"),
    ],
)
def test_edge_values_give_what_python_gives(expression):
    pairs = np.array([(a, b) for a in EDGES for b in EDGES])
    for kp, ki in np.resize(pairs, (len(pairs) // LANES + 1, LANES, 2)).transpose(0, 2, 1):
        compare_with_python(f"torque = {expression}", {"kp": kp, "ki": ki}, memory=())


def test_a_fault_shows_where_it_lands_or_else_everywhere():
    results, faults = run(parse_law("torque = 1\ntotal = 1 / speed", [], ["total"]), {})
    assert (results["torque"][0], results["total"][0], faults[0]) == (1, math.inf, 2)
    results, faults = run(parse_law("unused = 1 / speed\ntorque = 1", [], ["total"]), {})
    assert np.isnan([results["torque"], results["total"]]).all()
    assert faults[0] == 1


TRACTION = """\
filtered += 0.6 * (wheel_speed - filtered)
error = (speed * (1 + target) + 0.4) / wheel_radius - filtered
wanted = feed_forward + kp * error + integral
if 0 < wanted < demand:
    integral += ki * error * dt
torque = clip(wanted, 0, demand)
"""
BRAKE = """\
if slip < -0.08 and speed > 2:
    level = max(level - 12000 * dt, 0)
elif time > 0.095:
    level = min(level + interp(speed, [0, 30], [1500, 4000]) * dt, 2500)
rear_brake = pending
pending = level
"""


@pytest.mark.parametrize(
    ("text", "parameters", "memory", "inputs"),
    [
        (
            TRACTION,
            ["target", "feed_forward", "kp", "ki"],
            ["filtered", "integral"],
            ["wheel_speed", "speed", "wheel_radius", "demand", "dt"],
        ),
        (BRAKE, [], ["level", "pending"], ["slip", "speed", "dt", "time"]),
    ],
)
def test_real_laws_ask_only_for_what_they_read(text, parameters, memory, inputs):
    law = parse_law(text, parameters, memory)
    assert set(law.registers) == {*parameters, *memory, *inputs}
    assert not set(law.results.values()) & set(law.registers.values())
    compare_with_python(text, random_inputs(0, list(law.registers)), parameters, memory)


def test_temporaries_are_reused():
    law = parse_law("torque = speed\n" + "torque = torque * speed + speed\n" * 500, [], [])
    assert law.register_count <= 4


def test_a_law_survives_pickling():
    law = parse_law("torque = kp / speed", PARAMETERS, MEMORY)
    copy = pickle.loads(pickle.dumps(law))
    assert (copy, hash(copy)) == (law, hash(law))
    assert np.array_equal(copy.operations, law.operations)
    assert not copy.operations.flags.writeable
    assert pickle.loads(pickle.dumps(LawError("wrong", 3))).line == 3


@pytest.mark.parametrize(
    "text",
    [
        "# in the margin\n    if speed:  # why\n\n        pass\n    torque = 2 * kp\n",
        "\ufeffx = kp\r\nif x:\r\n\tx *= 2\r\ntorque = x\r\n",
        "x = y = kp\rtorque = (x +\r  y)",
        "torque = Kp + Kp",
        "x = 1; X = 2; torque = kp * X * x",
        "torque = 6if kp else 0",
        "torque = interp(kp, [-1, 36 / 3.6], [2 * kp, 6])",
        "torque = 2 * kp + \N{MICRO SIGN}",
    ],
)
def test_a_law_as_people_type_it(text):
    with warnings.catch_warnings(action="error"):
        law = parse_law(text, ["kp", "\N{MICRO SIGN}"], [])
    assert run(law, {"kp": 3})[0]["torque"][0] == 6


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("import os", "import is not allowed"),
        ("x = math.sqrt(2)", "bare names"),
        ("x = open('file', 'w')", "open is not a function"),
        ("x = sqr(2)", "Did you mean sqrt?"),
        ("x = wheelspeed", "Did you mean wheel_speed?"),
        ("x = Speed", "Did you mean speed?"),
        ("x += 1", "not set above"),
        ("x = maybe", "may be read before it is set"),
        ("x = rear_brake", "may be read before it is set"),
        ("if speed: rear_brake = 1", "some paths only"),
        ("speed = 1", "is an input"),
        ("kp += 1", "is a parameter"),
        ("min = 1", "is a function"),
        ("x = min", "Call it"),
        ("x = Kp + kp", "one spelling"),
        ("while True: pass", "a loop"),
        ("def f(): pass", "defining a function"),
        ("return 1", "Assign to torque"),
        ("assert speed", "this kind of statement"),
        ("x = [i for i in speed]", "this kind of expression"),
        ("print(speed)", "a value on its own"),
        ("x = '\\d'", "not a real number"),
        ("x = 1j", "not a real number"),
        ("x = 1e999", "too large"),
        ("x = " + "9" * 400, "too large"),
        ("x = 0,5", "decimals with a point"),
        ("x[0] = 1", "a list"),
        ("x: float = 1", "annotation"),
        ("x = speed ^ 2", "write **"),
        ("x = ~gear", "bitwise"),
        ("x = gear is 1", "Use == or !="),
        ("x = speed ** 0.5", "whole number"),
        ("x = speed ** kp", "whole number"),
        ("x = min(speed)", "min(a, b, ...)"),
        ("x = clip(speed, 0, 1, low=1)", "clip(x, low, high)"),
        ("x = interp(speed, 1, 2)", "interp(x, [knots], [values])"),
        ("x = interp(speed, [0, 1], [2])", "2 knots and 1 values"),
        ("x = interp(speed, [], [])", "at least one"),
        ("x = interp(speed, [1, 1], [2, 3])", "must rise"),
        ("x = interp(speed, [0, kp], [2, 3])", "fixed numbers"),
        ("if speed = 1: pass", "Write Python"),
        ("  x = 1", "unexpected indent"),
        ("x = \0", "not text"),
        ("x = " + "-" * MOST_NESTING + "speed", "nested"),
        ("x = max(" + "dt," * 11_000 + ")", "10,000 operations"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_refusal_names_its_line_and_cause(statement, cause):
    with pytest.raises(LawError) as refusal:
        parse_law(f"# a law\nif speed: maybe = 1\n{statement}\ntorque = 0", PARAMETERS, MEMORY)
    assert cause in str(refusal.value)
    assert refusal.value.line == 3


@pytest.mark.parametrize(
    ("text", "parameters", "memory", "cause"),
    [
        ("", [], [], "sets no output"),
        ("Torque = 1", [], [], "Did you mean torque"),
        ("torque = 1", ["k-p"], [], "letters, digits"),
        ("torque = 1", ["lambda"], [], "a word of Python"),
        ("torque = 1", ["slip"], [], "already an input"),
        ("torque = 1", [], ["torque"], "already an output"),
        ("torque = 1", [], ["exp"], "already a function"),
        ("torque = 1", ["kp"], ["Kp"], "already a parameter"),
        ("torque = 1", [f"k{i}" for i in range(MOST_NAMES + 1)], [], "limit of 200"),
        ("#" * (MOST_CHARACTERS + 1), [], [], "limit of 50,000"),
        ("torque = " + "-" * 40_000 + "1", [], [], "nested"),
        ("torque = " + "1+" * 20_000 + "1", [], [], "nested"),
        ("torque = " + "(" * 20_000, [], [], "nested"),
        ("if dt: pass\n" + "elif dt: pass\n" * 3000, [], [], "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_of_the_whole_law(text, parameters, memory, cause):
    with pytest.raises(LawError, match=cause):
        parse_law(text, parameters, memory)


def test_the_deepest_laws_allowed_work():
    depth = MOST_NESTING - 3
    ladder = "".join(f"elif kp < {i / 20}: torque = {i}\n" for i in range(depth))
    compare_with_python(f"if ki < 0: torque = 0\n{ladder}else: torque = 1", random_inputs(0))
    calls = "interp(ki, [0], [" * (depth // 2) + "kp" + "])" * (depth // 2)
    compare_with_python(f"torque = {calls}", random_inputs(0))
    compare_with_python(f"torque = {'min(ki, ' * depth}kp{')' * depth}", random_inputs(0))


SCRAPS = [
    *"()[]{}:,.;=*-@~'\"\\#\n\t\r\f\0 _0éω\ud800\u2028\xa0",
    *("lambda", "if", "else", "for", "in", "not", "yield", "await", "del", "None", "...", ":="),
    *("**", "1e400", "9" * 5000, "f'{", "torque", "interp", "[]", "*a", "(" * 50, "-" * 200),
    *("\nopen('made', 'w')\n", "__import__('os').mkdir('made')", "9**9**9**9"),
]


def test_fuzzed_text_gives_a_law_or_a_clear_refusal(capfd):
    rng, accepted = random.Random(0), 0
    originals = [random_law(rng)[:400] for _ in range(200)]
    for _ in range(4000):
        text = rng.choice(originals)
        for _ in range(rng.randint(1, 2)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(SCRAPS) + text[at + rng.choice([0, 0, 1, 5]) :]
        with warnings.catch_warnings(record=True, action="always") as warned:
            try:
                law, refusal = parse_law(text, PARAMETERS, MEMORY), None
            except LawError as error:
                refusal = error
        assert not warned
        if refusal:
            assert str(refusal).endswith((".", "?"))
            assert refusal.line is None or 1 <= refusal.line <= len(text.splitlines()) + 1
        else:
            run(law, {})
            accepted += 1
    assert accepted > 50
    assert not list(Path().iterdir())
    assert not capfd.readouterr().out
