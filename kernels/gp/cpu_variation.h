// CPU only: the rules of breeding.h and growth.h for a vector of cells or nodes at once, with no branch.
// They draw the same numbers and give the same programs.
#pragma once

#include "gp/breeding.h"
#include "gp/cpu_random.h"

namespace gw {

// Of the low 16 bits.
GW_FN Words count_bits(Words bits) {
    bits = (bits & 0x5555) + (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0F0F;
    return (bits + (bits >> 8)) & 31;
}

// Walks back from the root two nodes at a time, until no operand is owed.
GW_FN Words subtree_length(Words shape, Words root) {
    const Words before = shape << (16 - root);
    const Words operators = (before & 0x5555) + (before >> 1 & 0x5555);  // in each pair of nodes
    Words owed = before >> 16 & 1, length = all_lanes(1);
    for (u32 pair = 7; pair > 0; --pair) {
        const Words open = least(owed, all_lanes(1));
        length += 2 * open;
        owed += ((operators >> 2 * pair & 3) - 1) & -open;
    }
    return length;
}

GW_FN Words random_leaf(LaneDigits& digits, u32 inputs) {
    const Words is_constant = digits.below(2), constant = kFirstConstant + digits.below(kConstants);
    const Words input = kFirstInput + digits.below(inputs);
    return is_constant != 0 ? constant : input;
}

// `grow`, with a lane for each node.
GW_FN void grow_at_once(Program& tree, u32 max_depth, u32 inputs, Random random) {
    Digits first = random.digits();
    const u32 depth = lesser(1 + first.below(max_depth), max_depth);
    const u32 all_if_full = 0 - first.below(2);
    const u32 shape = shape_at<1>((first.below(256) | all_if_full | 2) & ((1u << (1u << depth)) - 1));
    const u32 length = 2 * count_bits(shape) + 1;
    u32 constants = 0;
    tree = Program{};
    for (u32 at = 0; at < length; at += kLanes) {
        const Words position = counting_from(at);
        LaneRandom lanes(random);
        lanes.skip(position);
        LaneDigits digits = lanes.digits();
        const Words op = digits.below(kOperators), leaf = random_leaf(digits, inputs);
        const Words node =
            position < length ? ((all_lanes(shape) >> position & 1) != 0 ? op : leaf) : Words{};
        store(tree.words + at, node);
        constants |= lane_bits(node - kFirstConstant < kConstants) << at;
    }
    tree.words[kMaxNodes] = shape | constants << 16;
}

GW_FN LaneRandom cell_streams(const Generation& generation, Words cells) {
    LaneRandom random(Random{generation.key});
    random.skip(cells);
    random.descend();
    return random;
}

GW_FN Words choose_variations(const Generation& generation, LaneRandom& random) {
    const Words chance = random.digits().below(kChanceUnits);
    return -Words((chance >= generation.crossover_below) + (chance >= generation.point_below) +
                  (chance >= generation.constant_below));
}

// The draws that one tournament takes from its stream.
GW_FN u32 tournament_draws(const Generation& generation) { return (generation.tournament + 3) / 4; }

// The grid does not wrap, so demes shrink at its edges.
struct Demes {
    Words corner, columns, rows;

    GW_FN Demes(const Generation& generation, Words x, Words y) {
        const u32 radius = generation.deme_radius;
        const Words left = x - least(x, all_lanes(radius)), top = y - least(y, all_lanes(radius));
        columns = least(x + radius + 1, all_lanes(generation.width)) - left;
        rows = least(y + radius + 1, all_lanes(generation.height)) - top;
        corner = top * generation.width + left;
    }

    GW_FN Words draw(LaneDigits& digits, u32 grid_width) const {
        const Words column = digits.below(columns);
        return corner + digits.below(rows) * grid_width + column;
    }
};

struct Splices {
    Words cut, resume, from, count;

    GW_FN Words child_marks(Words mother, Words donor) const {
        const auto lowest = [](Words bits) { return (0x10001u << bits) - 0x10001u; };
        const Words tail = (mother & ~lowest(resume)) >> resume;
        return (mother & lowest(cut)) | (donor >> from & lowest(count)) << cut | tail << (cut + count);
    }
};

// Turns the words of a graft into the child's: the bits in `kept` are those of word + value, the others
// those of `value`. So it can leave a node as it is, step an operator on, or put in a new leaf.
GW_FN Words edited(Words word, Words value, Words kept) { return ((word + value) & kept) | (value & ~kept); }

// The first try of a crossover, or a point or constant mutation, whose father is its mother.
// It needs only the parents' marks.
struct Variations {
    Splices splices;
    Words value, kept;  // for `edited`
    Words marks;
    Ints fits;

    GW_FN Variations(Words kind, Words mother, Words father, u32 inputs, LaneDigits digits) {
        const Ints crosses = kind == u32(kCrossover), of_constant = kind == u32(kConstantMutation);
        const Words length = 2 * count_bits(mother) + 1;
        Words constants = mother >> 16;
        const Words first = digits.below(of_constant ? count_bits(constants) : length);
        const Words choices = of_constant ? all_lanes(kConstants) : all_lanes(kOperators - 1);
        const Words second = digits.below(crosses ? 2 * count_bits(father) + 1 : choices);
        const Words leaf = random_leaf(digits, inputs);

        for (u32 i = 0; i < kMaxStack - 1; ++i) constants &= constants + Words(i < first);
        const Ints copies = of_constant & (constants == 0);
        const Words root = of_constant & ~copies ? count_bits(~constants & (constants - 1)) : first;
        const Ints as_it_is = crosses | copies, of_operator = (mother >> root & 1) != 0;
        value = as_it_is ? Words{} : of_constant ? kFirstConstant + second : of_operator ? 1 + second : leaf;
        kept = as_it_is ? ~Words{} : Words(of_operator) & (kOperators - 1);

        const Words donor_root = crosses ? second : root;
        const Words removed = crosses ? subtree_length(mother, root) : all_lanes(1);
        const Words added = crosses ? subtree_length(father, donor_root) : all_lanes(1);
        splices = Splices{root + 1 - removed, root + 1, donor_root + 1 - added, added};
        const Words new_leaf = (Words(value < kFirstInput) & 1 << 16) << root;
        marks = splices.child_marks(mother, kept == 0 ? new_leaf : father);
        fits = length - removed + added <= kMaxNodes;
    }
};

}  // namespace gw
