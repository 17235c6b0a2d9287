// CPU only: for each of the 626 tree shapes, the steps that evaluate it. A step does one operator.
#pragma once

#include <vector>

#include "common/simd.h"
#include "gp/program.h"

namespace gw {

constexpr u32 kMaxSteps = 8;  // one more than a program has, to fill a vector

// A step's operand is a leaf's node, or ~row for a row of scratch space. A lone leaf is added to zeros.
constexpr i32 kZeroRow = 0, kFirstStackRow = 1, kFirstOutputRow = kFirstStackRow + kMaxStack / 2;

// For each step, a pair of operands, and its operator with the row that it fills. An entry is the position
// of a node or, if negative, stands for itself.
struct alignas(32) Plan {
    i8 operands[2 * kMaxSteps], actions[2 * kMaxSteps];
};

GW_FN void look_up(const i8 (&entries)[2 * kMaxSteps], const Program& program, i32* found) {
#if defined(__AVX512F__)
    const __m512i entry = _mm512_maskz_cvtepi8_epi32(0xFFFF, load<__m128i>(entries));
    const __mmask16 is_position = _mm512_cmpge_epi32_mask(entry, __m512i{});
    store(found, _mm512_mask_permutexvar_epi32(entry, is_position, entry, load<__m512i>(program.words)));
#elif defined(__AVX2__)
    const __m256 low = load<__m256>(program.words), high = load<__m256>(program.words + kLanes);
    for (u32 at = 0; at < 2 * kMaxSteps; at += kLanes) {
        const __m256i entry = _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load<i64>(entries + at)));
        const __m256 node =
            _mm256_blendv_ps(_mm256_permutevar8x32_ps(low, entry), _mm256_permutevar8x32_ps(high, entry),
                             __m256(Words(entry) << 28));
        store(found + at, _mm256_blendv_ps(node, __m256(entry), __m256(entry)));
    }
#else
    for (u32 i = 0; i < greater(program.length() - 1, 2u); ++i) {
        const i32 entry = entries[i], node = i32(program.words[entry & 15]);
        found[i] = node ^ ((node ^ entry) & entry >> 31);
    }
#endif
}

class Plans {
public:
    Plans() {
        for (u32 shape = 0; shape < kShapeCodes; ++shape) {
            if (!is_tree(shape)) continue;
            Plan plan{{0, ~kZeroRow}, {i8(kAdd) - i8(kOperators)}};
            u32 count = 0;
            add_steps(shape, 2 * count_bits(shape), kFirstStackRow, plan, count);
            numbers_[shape / 4] = u16(plans_.size());
            plans_.push_back(plan);
        }
    }

    GW_FN const Plan& of(u32 shape) const { return plans_[numbers_[shape / 4]]; }

private:
    static constexpr u32 kShapeCodes = 1u << kMaxNodes;

    static bool is_tree(u32 shape) {
        const u32 length = 2 * count_bits(shape) + 1;
        if (length > kMaxNodes || shape >> length) return false;
        i32 height = 0;
        for (u32 i = 0; i < length; ++i) {
            height += shape >> i & 1 ? -1 : 1;
            if (height < 1) return false;
        }
        return true;
    }

    // Returns the entry for the subtree's value, which an operator leaves in `row`.
    static i8 add_steps(u32 shape, u32 root, i8 row, Plan& plan, u32& count) {
        if (!(shape >> root & 1)) return i8(root);
        const i8 left = add_steps(shape, subtree_start(shape, root - 1) - 1, row, plan, count);
        const i8 right = add_steps(shape, root - 1, i8(row + (left < 0)), plan, count);
        plan.operands[count] = left, plan.operands[count + 1] = right;
        plan.actions[count] = i8(root), plan.actions[count + 1] = i8(~row);
        count += 2;
        return ~row;
    }

    std::vector<Plan> plans_;
    u16 numbers_[kShapeCodes / 4] = {};  // the first two nodes are never operators
};

inline const Plans& plans() {
    static const Plans built;
    return built;
}

}  // namespace gw
