// CPU only: one operator on a sweep of patients.
#pragma once

#include "common/simd.h"
#include "gp/program.h"

namespace gw {

// A constant has a stride of 0, so that all operands take the same path.
struct Operand {
    const char* at;
    u64 stride;

    GW_FN Floats read(u32 vector) {
        conceal(at);  // or the compiler spends an addition on each vector, where a load can scale the stride
        return load<Floats>(at + vector * stride);
    }
};

template <u32 kVectors, class Operation>
GW_FN void fill_row(Floats* row, Operand left, Operand right, Operation operation) {
#pragma GCC unroll 11
    for (u32 done = 0; done < kVectors; done += 3) {
#pragma GCC unroll 3
        for (u32 v = 0; v < 3; ++v) {
            if (done + v < kVectors) row[done + v] = operation(left.read(v), right.read(v));
        }
        left.at += 3 * left.stride, right.at += 3 * right.stride;
    }
}

// The operator is hard to predict, so adding and subtracting share a path: a + b * ±1 is exact, fused or not.
template <u32 kVectors>
GW_FN void run_step(Floats* row, u32 op, Operand left, Operand right) {
    static constexpr float kSigns[] = {1, -1};
    if (op == kDivide) return fill_row<kVectors>(row, left, right, [](Floats a, Floats b) { return a / b; });
    if (op == kMultiply)
        return fill_row<kVectors>(row, left, right, [](Floats a, Floats b) { return a * b; });
    const Floats sign = broadcast(kSigns[op]);
    fill_row<kVectors>(row, left, right, [&](Floats a, Floats b) {
#if defined(__AVX512F__)
        return _mm512_fmadd_ps(b, sign, a);
#elif defined(__AVX2__)
        return _mm256_fmadd_ps(b, sign, a);
#else
        return a + b * sign;
#endif
    });
}

}  // namespace gw
