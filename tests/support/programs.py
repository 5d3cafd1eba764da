"""Random bodies for a `Rules` class's methods, in the part of Python that compiles."""

from random import Random

FIELDS = {"x": 0, "y": 0, "a": [0] * 3, "b": [0] * 3, "rows": [[0] * 3 for _ in range(2)]}
EDGES = [0, 1, -1, 2, 3, -3, 7, 62, 63, 64, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]

# After @: N is a whole number, F a fraction, T a test, L a list of three, I an index, B a bit, S a statement,
# P a list of the position, and H that or a variable's.
GRAMMAR = {
    "N": [
        *(f"(@N {sign} @N)" for sign in ("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>")),
        *("(@N ** (@N % 5))", "(-@N)", "(~@N)", "abs(@N)", "(@T + @T)", "(~(@N < @N))", "divmod(@N, @N)[@B]"),
        *("min(@N, @N)", "max(@L)", "sum(@L)", "@L[@I]", "@L.count(@N)", "len(@L + @L)", "(@L * 2)[4]"),
        *("int(@F)", "round(@F)", "math.floor(@F)", "(@N if @T else @N)", "(@N or @N)", "sorted(@L)[@I]"),
        *("sum(@L[@I:])", "sum(v * @N for v in @L if v)", "RAGGED[@I][0]", "len({v % 3 for v in @L})"),
    ],
    "F": ["(@N / @N)", "(2 ** -@N)", "(@F * 0.5)", "round(@F, 1)", "math.sqrt(@N)", "(@F // 2)", "(@F % 3)"],
    "T": [
        *("(@N < @N)", "(@N == @N)", "(@L == @L)", "(@L != @L)", "(@L < @L)", "(@N in @L)", "(not @L[@I:])"),
        *("(@L in self.rows)", "(@T and @T)", "any(v > @N for v in @L)", "all(@L)", "(@N <= @N < @N)"),
    ],
    "L": ["@L[:]", "@L[::-1]", "list(@L)", "[@N, @N, @N]", "[v + @N for v in @L]", "(@L[1:] + @L[:1])"],
    "S": [
        *("n = @N", "m += @N", "self.x = @N", "self.y -= @N", "@H[@I] = @N", "@H[@I] += @N", "q = list(@L)"),
        *(
            "@P = @L",
            "@P = @L",
            "@P, @P = @L, @L",
            "self.a, self.b = self.b, self.a",
            "self.rows = [@L[:], q]",
        ),
        *("self.rows[0], self.rows[@B] = self.rows[@B], self.rows[0]", "self.rows = self.rows[::-1]"),
        *(
            "self.x, self.a[@I] = @N, @N",
            "@H[1:] = @L[:2]",
            "self.refill()",
            "bump(@H)",
            "self.y = int(8 * @F)",
        ),
        *("if @T:\n    @S\nelse:\n    @S", "for v in @L:\n    m += v\n    @S"),
        *(
            "for w in (v for v in @L if v != n):\n    m += w\n    @S",
            "for w in self.each():\n    m += w\n    @S",
        ),
    ],
}
LEAVES = {
    "N": ["n", "m", "self.x", "self.y", "1", "2", "3", "(-2)", "self.a[0]", "self.b[-1]"],
    "F": ["(n / 4)", "(m * 0.35)"],
    "T": ["(n > 0)", "(m == 1)"],
    "L": ["self.a", "self.b", "self.rows[0]", "self.rows[m % 2]", "[m, 2, n]"],
    "I": ["0", "1", "2", "-1", "n", "m % 3"],
    "B": ["0", "1"],
    "P": ["self.a", "self.b", "self.rows[0]", "self.rows[1]"],
    "H": ["self.a", "self.b", "self.rows[1]", "p", "q"],
    "S": ["n += 1", "self.a[1] += 1", "self.b = [n, m, 0]"],
}


def written(random, kind, depth):
    choices = GRAMMAR[kind] if kind in GRAMMAR and depth > 0 else LEAVES[kind]
    first, *others = random.choice(choices).split("@")
    for other in others:
        first += (
            written(random, other[0], 0 if other[0] == "S" else depth - random.choice([1, 2])) + other[1:]
        )
    return first


def program(seed):
    random = Random(seed)
    held = random.choice(["self.a", "self.rows[1]", "[n, 1, m]", "[n, 1, m]"])
    lines = ["n, m = self.x, self.y", f"p, q = {held}, [2, m, 0]"]
    lines += [written(random, "S", 3) for _ in range(3)]
    return "\n".join([*lines, f"self.x ^= n ^ m ^ {random.choice(['p[0] ^ p[1]', 'q[1]', '0'])}"])


def fields(random):
    """Mostly small numbers, so that most programs run to their end."""

    def number():
        return random.choice(EDGES) if random.random() < 0.06 else random.randint(-2, 3)

    def like(value):
        return [*map(like, value)] if isinstance(value, list) else number()

    return {name: like(value) for name, value in FIELDS.items()}
