// What a program is and what it means, for both devices. Mirrored by genewinnow/search/gp/programs.py.
#pragma once

#include "common/portable.h"

namespace gw {

constexpr u32 kMaxNodes = 15;
constexpr u32 kMaxStack = 8;

// A node is an operator, a constant or an input, told by its range.
enum Operator : u32 { kAdd, kSubtract, kMultiply, kDivide };
constexpr u32 kOperators = 4;
constexpr u32 kConstants = 1001;
constexpr u32 kFirstConstant = kOperators;
constexpr u32 kFirstInput = kFirstConstant + kConstants;

// Reverse Polish, padded with zeros, in one cache line. Bit i of the last word says that node i is
// an operator, and bit 16 + i that it is a constant: variation needs no walk over the nodes.
struct alignas(64) Program {
    u32 words[kMaxNodes + 1];

    GW_FN u32 marks() const { return words[kMaxNodes]; }
    GW_FN u32 shape() const { return marks() & 0xFFFF; }
    GW_FN u32 constants() const { return marks() >> 16; }
    GW_FN u32 length() const { return 2 * count_bits(shape()) + 1; }
};

// The marks of a node at position 0.
GW_FN u32 marks_of(u32 node) {
    return u32(node < kOperators) | u32(node - kFirstConstant < kConstants) << 16;
}

// -5, -4.99, ..., 5
GW_FN constexpr float constant_value(u32 node) { return float(i32(node - kFirstConstant) - 500) / 100.0f; }

// IEEE arithmetic, unprotected. Value is a float or a vector of them.
template <class Value>
GW_FN Value apply(u32 op, Value left, Value right) {
    switch (op) {
        case kAdd: return left + right;
        case kSubtract: return left - right;
        case kMultiply: return left * right;
        default: return left / right;
    }
}

// The first node of the subtree whose root is node `root`: it follows the last earlier node that
// leaves the stack one lower. Computed on one nibble for each node, without a branch.
GW_FN u32 subtree_start(u32 shape, u32 root) {
    constexpr u64 kOnes = 0x1111111111111111ull;
    u64 operators = shape;
    operators = (operators | operators << 24) & 0x000000FF000000FFull;
    operators = (operators | operators << 12) & 0x000F000F000F000Full;
    operators = (operators | operators << 6) & 0x0303030303030303ull;
    operators = (operators | operators << 3) & kOnes;
    const u64 height_before = ((kOnes - 2 * operators) * kOnes) << 4;
    const u64 wanted = (height_before >> 4 * (root + 1) & 15) - 1;
    const u64 differs = height_before ^ wanted * kOnes;
    const u64 matches = ~(differs | differs >> 1 | differs >> 2 | differs >> 3) & kOnes;
    return u32(highest_bit(matches & ((2ull << 4 * root) - 1))) / 4;
}

}  // namespace gw
