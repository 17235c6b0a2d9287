// CPU only: a committee's vote. Mirrored by genewinnow/search/gp/votes.py, whose code is trusted.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gp/program.h"

namespace gw {

// After the operators: push the next constant; cast the top as the next formula's vote; push a row.
enum Instruction : u32 { kPushConstant = kOperators, kCast, kFirstRow };

constexpr u32 kVoteSweep = 128;

struct Committee {
    const u32* code;
    i64 length;
    const float* constants;
    const i64* seats;
};

// Adds the half votes for poor of `count` patients, at most kVoteSweep.
inline void sweep_votes(Committee committee, const float* rows, i64 stride, i64* halves, u32 count) {
    std::vector<std::array<float, kVoteSweep>> stack;
    for (const u32* next = committee.code; next < committee.code + committee.length; ++next) {
        const u32 instruction = *next;
        if (instruction >= kFirstRow) {
            std::copy_n(rows + (instruction - kFirstRow) * stride, count, stack.emplace_back().data());
        } else if (instruction == kPushConstant) {
            stack.emplace_back().fill(*committee.constants++);
        } else {
            const float* top = stack.back().data();
            if (instruction == kCast) {
                const i64 seats = *committee.seats++;
                for (u32 i = 0; i < count; ++i) halves[i] += seats * ((top[i] >= 0) + !(top[i] < 0));
            } else {
                float* left = stack[stack.size() - 2].data();
                for (u32 i = 0; i < count; ++i) left[i] = apply(instruction, left[i], top[i]);
            }
            stack.pop_back();
        }
    }
}

}  // namespace gw
