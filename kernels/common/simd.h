// CPU only: vectors as wide as the instruction set being built, through the compiler's vector types.
#pragma once

#include <array>
#include <cstring>

#include "common/portable.h"

#ifndef GW_LANES
#if defined(__AVX512F__)
#define GW_LANES 16
#elif defined(__AVX2__)
#define GW_LANES 8
#else
#define GW_LANES 4
#endif
#endif

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace gw {

constexpr int kLanes = GW_LANES;

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = i32 __attribute__((vector_size(4 * kLanes)));
using Words = u32 __attribute__((vector_size(4 * kLanes)));

template <class Vector, class T>
GW_FN Vector load(const T* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
}

template <class Vector, class T>
GW_FN void store(T* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
}

// Subtracting zero keeps the sign of -0, which adding would lose.
GW_FN Floats broadcast(float value) { return value - Floats{}; }

// Hides a value from the optimiser, at no cost.
template <class T>
GW_FN void conceal(T& value) {
    asm("" : "+r"(value));
}

GW_FN Words all_lanes(u32 value) { return Words{} + value; }
GW_FN Words least(Words a, Words b) { return b < a ? b : a; }

// first, first + 1, ...
GW_FN Words counting_from(u32 first) {
    static constexpr u32 kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return first + load<Words>(kLaneNumbers);
}

// Bit i says that lane i of a comparison is true.
GW_FN u32 lane_bits(Ints truths) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask(__m512i(truths));
#elif defined(__AVX2__)
    return u32(_mm256_movemask_ps(__m256(truths)));
#else
    u32 bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) bits |= u32(truths[lane]) & 1u << lane;
    return bits;
#endif
}

// Writes the chosen lanes side by side, and returns their number. It may write a whole vector.
GW_FN u32 store_chosen(u32* to, Words values, Ints chosen) {
#if defined(__AVX512F__)
    const u32 bits = lane_bits(chosen);
    store(to, _mm512_maskz_compress_epi32(__mmask16(bits), __m512i(values)));
    return count_bits(bits);
#elif defined(__AVX2__)
    static constexpr auto kOrders = [] {
        std::array<u32, 256> orders{};  // a nibble for each lane
        for (u32 bits = 0; bits < 256; ++bits)
            for (u32 lane = 8; lane-- > 0;)
                if (bits >> lane & 1) orders[bits] = orders[bits] << 4 | lane;
        return orders;
    }();
    const u32 bits = lane_bits(chosen);
    store(to, _mm256_permutevar8x32_epi32(__m256i(values), __m256i(kOrders[bits] >> 4 * counting_from(0))));
    return count_bits(bits);
#else
    u32 count = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
        to[count] = values[lane];
        count -= chosen[lane];
    }
    return count;
#endif
}

// Lane i is the sum of the lanes of vectors[i], which are overwritten.
GW_FN Words sum_each(Words (&vectors)[kLanes]) {
#if defined(__AVX512F__)
    const __m512i even = __m512i(2 * counting_from(0)), odd = __m512i(2 * counting_from(0) + 1);
    for (int count = kLanes / 2; count > 0; count /= 2) {
        for (int i = 0; i < count; ++i) {
            const __m512i a = __m512i(vectors[2 * i]), b = __m512i(vectors[2 * i + 1]);
            vectors[i] =
                Words(_mm512_permutex2var_epi32(a, even, b)) + Words(_mm512_permutex2var_epi32(a, odd, b));
        }
    }
    return vectors[0];
#elif defined(__AVX2__)
    const auto fold = [&](int i) { return _mm256_hadd_epi32(__m256i(vectors[i]), __m256i(vectors[i + 1])); };
    const __m256i a = _mm256_hadd_epi32(fold(0), fold(2)), b = _mm256_hadd_epi32(fold(4), fold(6));
    return Words(_mm256_permute2x128_si256(a, b, 0x20)) + Words(_mm256_permute2x128_si256(a, b, 0x31));
#else
    Words sums{};
    for (int i = 0; i < kLanes; ++i)
        for (int lane = 0; lane < kLanes; ++lane) sums[i] += vectors[i][lane];
    return sums;
#endif
}

GW_FN u32 sum_lanes(Ints vector) {
    u32 sum = 0;
    // Left as a loop, it is vectorised; unrolled, it takes the lanes out one by one.
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) sum += u32(vector[lane]);
    return sum;
}

GW_FN bool any_lane(Ints vector) {
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask(__m512i(vector), __m512i(vector));
#elif defined(__AVX2__)
    return !_mm256_testz_si256(__m256i(vector), __m256i(vector));
#else
    i32 any = 0;
    for (int lane = 0; lane < kLanes; ++lane) any |= vector[lane];
    return any != 0;
#endif
}

#ifdef __AVX2__

using Longs = u64 __attribute__((vector_size(4 * kLanes)));
using SignedLongs = i64 __attribute__((vector_size(4 * kLanes)));

GW_FN Longs product_of_low_halves(Longs a, Longs b) {
#ifdef __AVX512F__
    return Longs(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
#else
    return Longs(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#endif
}

GW_FN SignedLongs load_widened(const i32* from) {
#ifdef __AVX512F__
    return SignedLongs(_mm512_maskz_cvtepi32_epi64(0xFF, load<__m256i>(from)));
#else
    return SignedLongs(_mm256_cvtepi32_epi64(load<__m128i>(from)));
#endif
}

#endif

}  // namespace gw
