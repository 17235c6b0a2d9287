"""What the tree GP kernels must compute, on nested tuples in plain Python and NumPy.

A tree is (operator, left, right), ("constant", index) or ("input", index).
"""

from fractions import Fraction

import numpy as np

from support.random_reference import Random, subkey

OPERATORS = "+-*/"
UFUNCS = dict(zip(OPERATORS, (np.add, np.subtract, np.multiply, np.divide), strict=True))


def postorder(tree, path=()):
    """(path, subtree) for each node, in reverse Polish order."""
    below = [] if len(tree) == 2 else postorder(tree[1], (*path, 1)) + postorder(tree[2], (*path, 2))
    return [*below, (path, tree)]


def replaced(tree, path, subtree):
    if not path:
        return subtree
    return tuple(replaced(part, path[1:], subtree) if i == path[0] else part for i, part in enumerate(tree))


def encode(trees):
    rows = np.zeros((len(trees), 16), np.uint32)
    for row, tree in zip(rows, trees, strict=True):
        for i, (_, node) in enumerate(postorder(tree)):
            if node[0] in OPERATORS:
                row[i], row[15] = OPERATORS.index(node[0]), row[15] | 1 << i
            elif node[0] == "constant":
                row[i], row[15] = 4 + node[1], row[15] | 1 << 16 + i
            else:
                row[i] = 1005 + node[1]
    return rows


def output(tree, values):
    if tree[0] == "input":
        result = values[tree[1]]
    elif tree[0] == "constant":
        result = np.full(values.shape[1], (tree[1] - 500) / 100, np.float32)
    else:
        with np.errstate(all="ignore"):
            result = UFUNCS[tree[0]](output(tree[1], values), output(tree[2], values))
    return np.where(np.abs(result) < 2.0**-126, np.copysign(np.float32(0), result), result)


def fitness(tree, values, poor, weight=1):
    result, on_poor, on_good = output(tree, values), weight * poor, weight * ~poor
    sensitivity = Fraction(int(on_poor[result >= 0].sum()), int(on_poor.sum()))
    specificity = Fraction(int(on_good[result < 0].sum()), int(on_good.sum()))
    return (sensitivity + specificity) / 2 - (sensitivity * specificity == 0)


def random_leaf(digits, inputs):
    is_constant, constant, feature = digits.below(2), digits.below(1001), digits.below(inputs)
    return ("constant", constant) if is_constant else ("input", feature)


def grow(max_depth, inputs, random):
    digits = random.digits()
    depth, is_full, coins = min(1 + digits.below(max_depth), max_depth), digits.below(2), digits.below(256)

    def subtree(place, level):
        branches = level < depth and (is_full or place == 1 or coins >> place & 1)
        children = [subtree(2 * place + side, level + 1) for side in (0, 1)] if branches else []
        digits = random.digits()
        operator, leaf = OPERATORS[digits.below(4)], random_leaf(digits, inputs)
        return (operator, *children) if branches else leaf

    return subtree(1, 0)


def crossover(mother, father, random):
    ours, theirs = postorder(mother), postorder(father)
    while True:
        digits = random.digits()
        child = replaced(mother, ours[digits.below(len(ours))][0], theirs[digits.below(len(theirs))][1])
        if len(postorder(child)) <= 15:
            return child


def point_mutation(mother, inputs, random):
    nodes, digits = postorder(mother), random.digits()
    path, node = nodes[digits.below(len(nodes))]
    shift, leaf = 1 + digits.below(3), random_leaf(digits, inputs)
    if node[0] in OPERATORS:
        return replaced(mother, path, (OPERATORS[(OPERATORS.index(node[0]) + shift) % 4], *node[1:]))
    return replaced(mother, path, leaf)


def constant_mutation(mother, inputs, random):
    paths, digits = [path for path, node in postorder(mother) if node[0] == "constant"], random.digits()
    if not paths:
        return mother
    return replaced(mother, paths[digits.below(len(paths))], ("constant", digits.below(1001)))


def subtree_mutation(mother, inputs, random):
    nodes = postorder(mother)
    path, old = nodes[random.below(len(nodes))]
    room = 15 - len(nodes) + len(postorder(old))
    depth = max(depth for depth in range(4) if 2 ** (depth + 1) - 1 <= room)
    return replaced(mother, path, grow(depth, inputs, random))


def choose_parent(scores, x, y, parameters, random):
    (width, height), reach = parameters.grid, parameters.deme // 2
    columns = [column for column in range(x - reach, x + reach + 1) if 0 <= column < width]
    rows = [row for row in range(y - reach, y + reach + 1) if 0 <= row < height]
    rivals = []
    for round_ in range(parameters.tournament):
        if round_ % 4 == 0:
            digits = random.digits()
        rivals.append((columns[digits.below(len(columns))], rows[digits.below(len(rows))]))
    return max(rivals, key=scores.get)


def child_of(population, scores, x, y, parameters, inputs, random):
    chance = (random.below(10**6) + 0.5) / 10**6
    kind = np.searchsorted(np.cumsum(parameters.rates), chance)
    mother = population[choose_parent(scores, x, y, parameters, random)]
    if kind == 0:
        return crossover(mother, population[choose_parent(scores, x, y, parameters, random)], random)
    return (point_mutation, constant_mutation, subtree_mutation)[kind - 1](mother, inputs, random)


def run(values, poor, parameters, key, weight=1):
    """Yields each generation's tile winners and their fitness."""
    width, height = parameters.grid
    cells = [(x, y) for y in range(height) for x in range(width)]
    population, scores, tiles = {}, {}, {}
    for x, y in cells:
        tiles.setdefault((x // parameters.tile, y // parameters.tile), []).append((x, y))
    for generation in range(parameters.generations + 1):
        streams = {cell: Random(subkey(key, generation, number)) for number, cell in enumerate(cells)}
        population = {
            cell: child_of(population, scores, *cell, parameters, len(values), random)
            if generation
            else grow(3, len(values), random)
            for cell, random in streams.items()
        }
        scores = {cell: fitness(tree, values, poor, weight) for cell, tree in population.items()}
        ranks = {cell: (scores[cell], -len(postorder(population[cell]))) for cell in cells}
        best = [max(tile, key=ranks.get) for tile in tiles.values()]
        yield [population[cell] for cell in best], [float(scores[cell]) for cell in best]


def random_tree(generator, inputs, operators):
    """Any shape with this many operators, unlike those that `grow` makes."""
    if operators == 0:
        constant = generator.choice([500, 600, generator.integers(1001)])  # 0 and 1 come up often
        return (
            ("constant", int(constant))
            if generator.random() < 0.4
            else ("input", int(generator.integers(inputs)))
        )
    left = generator.integers(operators)
    children = (random_tree(generator, inputs, count) for count in (left, operators - 1 - left))
    return (OPERATORS[generator.integers(4)], *children)


def awkward_values(generator, inputs, patients):
    """Data that bring out zeros of both signs, NaN, denormals and overflow."""
    scales = generator.choice([1, 1, 1, 0, 1e-20, 1e-38, 1e25], size=(inputs, 1))
    return (generator.standard_normal((inputs, patients)) * scales).astype(np.float32)
