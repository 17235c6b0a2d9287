// CPU only: patients are taken in sweeps, each a number of cache lines that is known at compile time.
#pragma once

#include <type_traits>

#include "gp/generation.h"

namespace gw {

constexpr u32 kLineFloats = 16, kMaxLines = 16;
static_assert(kMaxLines * kLineFloats <= kMaxSweep);

// Of nearly equal width, so that none is left with a few patients.
struct Sweeps {
    u32 all_lines, count;

    GW_FN explicit Sweeps(u32 stride)
        : all_lines(stride / kLineFloats), count((all_lines + kMaxLines - 1) / kMaxLines) {}

    GW_FN u32 lines(u32 sweep) const { return first_line(sweep + 1) - first_line(sweep); }
    GW_FN u32 first_patient(u32 sweep) const { return first_line(sweep) * kLineFloats; }
    GW_FN u32 first_line(u32 sweep) const { return sweep * all_lines / count; }
};

// Calls `work` with `lines`, which is at least kLeast, as a constant.
template <u32 kLeast = 1, u32 kMost = kMaxLines, class Work>
GW_FN void with_width(u32 lines, Work work) {
    if (lines == kMost) return work(std::integral_constant<u32, kMost>{});
    if constexpr (kMost > kLeast) with_width<kLeast, kMost - 1>(lines, work);
}

}  // namespace gw
