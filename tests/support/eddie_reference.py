"""EDDIE in plain Python, on trees of objects. It shares no code with the kernels."""

import math
import operator
from dataclasses import replace

import numpy as np

from genewinnow.papers.eddie.trees import INDICATORS, Tree
from support.random_reference import Random, subkey

COMPARE = {">": operator.gt, "<": operator.lt, "=": operator.eq}
CONDITIONS = ("and", "or", "not", "test")


def value(tree, days, day):
    """A decision or a condition on one day, read straight off the tree."""
    first, *others = tree.children or [None]
    match tree.kind:
        case "if":
            return value(others[0] if value(first, days, day) else others[1], days, day)
        case "and":
            return value(first, days, day) and value(others[0], days, day)
        case "or":
            return value(first, days, day) or value(others[0], days, day)
        case "not":
            return not value(first, days, day)
        case "test":
            found = days.indicators.item(INDICATORS.index(tree.indicator), tree.period - days.min_period, day)
            return COMPARE[tree.relation](found, tree.threshold)
    return tree.kind == "buy"


def counts(tree, days):
    bought = [bool(signal) for day, signal in enumerate(days.signals) if value(tree, days, day)]
    return len(bought), sum(bought)


def fitness(tree, days, weights):
    bought, tp = counts(tree, days)
    fp, fn = bought - tp, int(days.signals.sum()) - tp
    tn = len(days.signals) - tp - fp - fn
    rc, rmc, rf = (tp + tn) / len(days.signals), fn / max(fn + tp, 1), fp / max(fp + tp, 1)
    return weights[0] * rc - weights[1] * rmc - weights[2] * rf


def height(tree):
    return 1 + max(map(height, tree.children), default=0)


def places(tree, path=()):
    """Each subtree with the path to it, in prefix order."""
    return [(path, tree), *(p for i, child in enumerate(tree.children) for p in places(child, (*path, i)))]


def grafted(tree, path, graft):
    if not path:
        return graft
    children = list(tree.children)
    children[path[0]] = grafted(children[path[0]], path[1:], graft)
    return replace(tree, children=tuple(children))


def chance(random, probability):
    return random.uniform() < float(np.float32(probability))


def grow(random, days, condition, room, probability, root=False):
    def below(is_condition):
        return grow(random, days, is_condition, room - 1, probability)

    inner = root or (room > 1 and chance(random, probability))
    if not condition:
        return (
            Tree("if", (below(True), below(False), below(False)))
            if inner
            else Tree(("wait", "buy")[random.below(2)])
        )
    if inner:
        kind = CONDITIONS[random.below(3)]
        return Tree(kind, (below(True),) if kind == "not" else (below(True), below(True)))
    indicator, period, relation = random.below(6), random.below(days.indicators.shape[1]), random.below(3)
    low, high = np.nanmin(days.indicators[indicator, period]), np.nanmax(days.indicators[indicator, period])
    threshold = float(low + np.float32(random.uniform()) * (high - low))
    return Tree("test", (), INDICATORS[indicator], days.min_period + period, "><="[relation], threshold)


def pick(random, candidates, bias):
    leaves = [place for place in candidates if not place[1].children]
    inner = [place for place in candidates if place[1].children]
    pool = (leaves or inner) if chance(random, bias) else (inner or leaves)
    return pool[random.below(len(pool))]


def crossover(random, mother, donor, search):
    path, lost = pick(random, places(mother), search.terminal_bias)
    fitting = [
        (place, gift)
        for place, gift in places(donor)
        if (gift.kind in CONDITIONS) == (lost.kind in CONDITIONS)
        and len(path) + height(gift) <= search.max_depth
        and (path or gift.kind == "if")
    ]
    return grafted(mother, path, pick(random, fitting, search.terminal_bias)[1])


def offspring(random, trees, scores, days, search):
    def select():
        return trees[
            max((random.below(len(trees)) for _ in range(search.tournament_size)), key=scores.__getitem__)
        ]

    child = select()
    if chance(random, search.crossover):
        child = crossover(random, child, select(), search)
    if chance(random, search.mutation):
        path, lost = places(child)[random.below(len(places(child)))]
        room = min(search.initial_depth, search.max_depth - len(path))
        graft = grow(random, days, lost.kind in CONDITIONS, room, search.primitive_probability, not path)
        child = grafted(child, path, graft)
    return child


def climbed(random, tree, days, search):
    periods = (days.min_period, days.min_period + days.indicators.shape[1] - 1)
    for _ in range(search.hill_climbing_steps if chance(random, search.hill_climbing) else 0):
        tests = [place for place in places(tree) if place[1].kind == "test"]
        path, test = tests[random.below(len(tests))]
        step = (1 + random.below(10)) * (1 if random.below(2) else -1)
        tried = grafted(tree, path, replace(test, period=int(np.clip(test.period + step, *periods))))
        if fitness(tried, days, search.weights) > fitness(tree, days, search.weights):
            tree = tried
    return tree


def run(days, search, key):
    """The last population, the champion, and the best fitness so far at each generation."""
    trees, scores, ranked, leaders = [], [], [], []
    for generation in range(search.generations):
        children = []
        for member in range(search.population):
            random = Random(subkey(key, generation, member, 0))
            if generation == 0:
                depth = 2 + member // 2 % (search.initial_depth - 1)
                child = grow(
                    random, days, False, depth, search.primitive_probability if member % 2 else 1, True
                )
            elif member < math.ceil(search.elitism * search.population):
                child = trees[ranked[member]]
            else:
                child = offspring(random, trees, scores, days, search)
            children.append(climbed(Random(subkey(key, generation, member, 1)), child, days, search))
        trees, scores = children, [fitness(child, days, search.weights) for child in children]
        merit = [(score, -len(places(tree))) for score, tree in zip(scores, trees, strict=True)]
        ranked = sorted(range(len(trees)), key=merit.__getitem__, reverse=True)
        leaders.append((merit[ranked[0]], trees[ranked[0]]))
    best = np.maximum.accumulate([score for (score, _), _ in leaders])
    return trees, max(leaders, key=lambda leader: leader[0])[1], best
