// One generation's settings, the fitness, and the order of tile winners, for both devices.
#pragma once

#include "gp/program.h"

namespace gw {

// Mirrored by GENERATION in genewinnow/search/gp/engine.py.
struct Generation {
    u64 key;  // names this generation's random streams, one for each cell
    u32 is_first;
    u32 width, height, tile, deme_radius, tournament;
    u32 crossover_below, point_below, constant_below;  // cumulative chances, in kChanceUnits
    u32 inputs;
    u32 stride;      // patients, padded: the length of each row of the data and of the answers
    u32 poor, good;  // the weights of the two sides
    u32 shift;       // the low bits that a fitness gives up to fit 32
};

constexpr u32 kChanceUnits = 1000000;

// Three rows that say how each patient is judged. An output is right if output * sign >= limit:
// for a poor outcome (1, 0), and for a good one (-1, the least normal float), which is output < 0.
// NaN is never right. A right patient adds its weight to a sweep's tally: the low half counts the poor,
// the high half the good. Padding weighs 0.
struct Answers {
    const float *sign, *limit;
    const i32* weight;

    GW_FN Answers(const float* rows, u32 stride)
        : sign(rows), limit(rows + stride), weight(reinterpret_cast<const i32*>(rows + 2 * stride)) {}
};

template <class Value, class Weight>
GW_FN Weight earned(Value output, Value sign, Value limit, Weight weight) {
    return output * sign >= limit ? weight : Weight{};
}

constexpr u32 kMaxWeight = 255, kMaxSweep = 0xFFFF / kMaxWeight;  // so that neither half overflows

// A sweep's tally with halves of 32 bits, in which all sweeps are summed.
GW_FN u64 widened(u32 sweep) { return (sweep & 0xFFFF) | u64(sweep >> 16) << 32; }

// The mean of the sides' weighted shares, less 1 if either is all wrong, as the integer
// (that + 1) * 2 * poor * good >> shift.
GW_FN u32 fitness_of(u64 tally, const Generation& generation) {
    const u64 poor_right = u32(tally), good_right = tally >> 32;
    const u32 both = (poor_right != 0) & (good_right != 0);
    const u32 whole = u32(2 * u64(generation.poor) * generation.good >> generation.shift);
    return u32((poor_right * generation.good + good_right * generation.poor) >> generation.shift) +
           both * whole;
}

// A tile of the grid; those on the far edges may be smaller. Its winner has the highest rank: the
// fittest program, then the shortest, then the first.
struct Tile {
    static constexpr u32 kPlaces = 1u << 28;
    u32 left, top, width, height, grid_width;

    GW_FN Tile(const Generation& generation, u32 number) {
        const u32 across = (generation.width + generation.tile - 1) / generation.tile;
        left = number % across * generation.tile;
        top = number / across * generation.tile;
        width = lesser(generation.tile, generation.width - left);
        height = lesser(generation.tile, generation.height - top);
        grid_width = generation.width;
    }

    GW_FN u32 cell(u32 place) const { return (top + place / width) * grid_width + left + place % width; }
    GW_FN static u32 place_of(u64 rank) { return kPlaces - 1 - u32(rank) % kPlaces; }
    GW_FN static u64 rank(u32 fitness, u32 length, u32 place) {
        return u64(fitness) << 32 | (kMaxNodes - length) * kPlaces | (kPlaces - 1 - place);
    }
};

}  // namespace gw
