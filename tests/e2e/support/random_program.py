"""Writes a random C++ program of several modules that counts its own arcs.

tests/programs/property holds the parts that never change.
"""

import random
from dataclasses import dataclass

MODULES = 5
EXPORTED_PER_MODULE = 6
LEAVES_PER_MODULE = 2

# Statements, by weight. Each {callee} is any exported function, which makes for much recursion.
_STATEMENTS = {
    "{callee}(frame);": 5,
    "if (frame.chance(50)) {callee}(frame);": 5,
    "if (frame.chance(60)) {self}(frame);": 2,
    "kFunctions[frame.random_below(kFunctionCount)](frame);": 2,
    "for (unsigned i = frame.random_below(20); i > 0; i--) {leaf}(frame);": 3,
    "if (frame.may_throw && frame.chance(10)) throw Thrown();": 2,
    "try {{ {callee}(frame.catching()); }}"
    " catch (const Thrown&) {{ {other}(frame.without_jumps()); }}": 2,
    "try {{ {callee}(frame); }} catch (const Thrown&) {{ {leaf}(frame); throw; }}": 1,
    "{{ CallOnExit last{{{other}, frame}}; {callee}(frame.without_jumps()); }}": 2,
    "if (frame.landing && frame.chance(25)) longjmp(*frame.landing, 1);": 2,
    "if (frame.thread->may_spawn && frame.random_below(500) == 0)"
    " run_on_new_thread({callee}, frame.random_below(1000));": 1,
}
# No hook can see a jump that lands in uninstrumented code, so only instrumented functions get this.
_LANDING = {
    "{{ jmp_buf landing; if (setjmp(landing) == 0) {callee}(frame.landing_at(landing));"
    " else {other}(frame); }}": 3
}


@dataclass(frozen=True)
class Module:
    source: str
    instrumented: bool


def function_name(number):
    return f"f{number}"


def generate(seed, plain_modules=1):
    """Returns the modules: the first belongs in the executable, and the last has no hooks."""
    dice = random.Random(seed)
    exported = range(MODULES * EXPORTED_PER_MODULE)
    names = [function_name(number) for number in exported]
    header = '#include "support.h"\n\n' + "".join(f"void {name}(Frame);\n" for name in names)
    table = (
        f"const Function kFunctions[] = {{{', '.join(names)}}};\n"
        f"const unsigned kFunctionCount = {len(names)};\n"
    )

    modules = []
    for index in range(MODULES):
        instrumented = index < MODULES - plain_modules
        first_leaf = len(exported) + index * LEAVES_PER_MODULE
        leaves = range(first_leaf, first_leaf + LEAVES_PER_MODULE)
        parts = [header, table if index == 0 else ""]
        parts += ["static " + _definition(number, [], instrumented) for number in leaves]
        for number in exported[index::MODULES]:
            body = _body(dice, number, exported, leaves, instrumented)
            parts.append(_definition(number, body, instrumented))
        modules.append(Module("\n".join(parts), instrumented))
    return modules


def _body(dice, number, exported, leaves, instrumented):
    weights = _STATEMENTS | (_LANDING if instrumented else {})
    statements = dice.choices(list(weights), list(weights.values()), k=dice.randint(3, 6))
    return ["if (frame.out_of_fuel()) return;"] + [
        statement.format(
            self=function_name(number),
            callee=function_name(dice.choice(exported)),
            other=function_name(dice.choice(exported)),
            leaf=function_name(dice.choice(leaves)),
        )
        for statement in statements
    ]


def _definition(number, body, instrumented):
    count = [f"frame.count_call_of({number});"] if instrumented else []
    lines = "".join(f"  {line}\n" for line in [*count, *body, "KEEP_FRAME();"])
    return f"GENERATED void {function_name(number)}(Frame frame) {{\n{lines}}}\n"
