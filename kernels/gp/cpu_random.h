// CPU only: the streams of common/random.h, one in each lane of a vector, with the same numbers.
#pragma once

#include "common/random.h"
#include "common/simd.h"

namespace gw {

#ifdef __AVX2__

constexpr u64 kLowHalf = 0xFFFFFFFF;

// The even lanes' fractions, then the odd lanes'. Only the low half of each part counts.
struct LaneDigits {
    Longs high[2], low[2];

    GW_FN Words below(Words bound) {
        const Longs bounds[] = {Longs(bound), Longs(bound) >> 32};
        for (int half = 0; half < 2; ++half) {
            low[half] = product_of_low_halves(low[half], bounds[half]);
            high[half] = product_of_low_halves(high[half], bounds[half]) + (low[half] >> 32);
        }
        return Words(high[0] >> 32 | (high[1] & ~kLowHalf));
    }
    GW_FN Words below(u32 bound) { return below(Words{} + bound); }
};

class LaneRandom {
public:
    LaneRandom() = default;
    GW_FN explicit LaneRandom(Random all) : states_{Longs{} + all.state, Longs{} + all.state} {}

    GW_FN void skip(Words draws) {
        states_[0] += (Longs(draws) & kLowHalf) * kGoldenGamma;
        states_[1] += (Longs(draws) >> 32) * kGoldenGamma;
    }
    // Each lane moves to the stream that its next draw names.
    GW_FN void descend() {
        for (Longs& state : states_) state = bits(state);
    }
    GW_FN LaneDigits digits() {
        const Longs even = bits(states_[0]), odd = bits(states_[1]);
        return LaneDigits{{even >> 32, odd >> 32}, {even, odd}};
    }

private:
    GW_FN static Longs bits(Longs& state) {
        Longs mixed = state += kGoldenGamma;
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9ull;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBull;
        return mixed ^ (mixed >> 31);
    }

    Longs states_[2];
};

#else  // narrower vectors gain nothing on 64-bit products

struct LaneDigits {
    Digits lanes[kLanes];

    GW_FN Words below(Words bound) {
        Words digits{};
        for (int lane = 0; lane < kLanes; ++lane) digits[lane] = lanes[lane].below(bound[lane]);
        return digits;
    }
    GW_FN Words below(u32 bound) { return below(Words{} + bound); }
};

class LaneRandom {
public:
    LaneRandom() = default;
    GW_FN explicit LaneRandom(Random all) {
        for (Random& lane : lanes_) lane = all;
    }

    GW_FN void skip(Words draws) {
        for (int lane = 0; lane < kLanes; ++lane) lanes_[lane].state += draws[lane] * kGoldenGamma;
    }
    GW_FN void descend() {
        for (Random& lane : lanes_) lane.state = lane.bits();
    }
    GW_FN LaneDigits digits() {
        LaneDigits drawn;
        for (int lane = 0; lane < kLanes; ++lane) drawn.lanes[lane] = lanes_[lane].digits();
        return drawn;
    }

private:
    Random lanes_[kLanes];
};

#endif

}  // namespace gw
