// CPU only: plays a tape on one sweep of patients. With AVX-512, the accumulator never leaves the registers.
#pragma once

#include "gp/cpu_sweeps.h"
#include "gp/cpu_tape.h"

// Registers need loops that are unrolled in full, which take minutes to compile with the sanitizers.
#if defined(__AVX2__) && !defined(__SANITIZE_ADDRESS__)
#define GW_EACH_VECTOR(v) _Pragma("GCC unroll 32") for (u32 v = 0; v < kVectors; ++v)
#else
#define GW_EACH_VECTOR(v) _Pragma("GCC unroll 4") for (u32 v = 0; v < kVectors; ++v)
#endif

namespace gw {

template <u32 kLines>
class Machine {
public:
    // Sets a tally for each of the tape's programs. `data` and `answers` start at the sweep's first patient.
    __attribute__((noinline)) static void play(const Tape& tape, const float* data, const Answers answers,
                                               u64 stride, std::vector<u32>& tallies) {
        Floats value[kVectors], stack[kMaxStack / 2 * kVectors];
        Machine machine{tape.code(), tape.inputs(), tape.constants(), data, stride, value, stack};
#ifdef __AVX512F__
        // `earned` in one instruction, which keeps or clears a weight by the output's class. A rule has a
        // digit for each class, and 8 clears: positive, negative, +inf, -inf, 1, 0, and two kinds of NaN.
        Words rules[kVectors];
        GW_EACH_VECTOR (v) {
            const Ints is_poor = load<Floats>(answers.sign + v * kLanes) > 0;
            rules[v] = is_poor ? all_lanes(0x08080088) : all_lanes(0x80808888);
        }
#endif
        for (u32& tally : tallies) {
            machine.run_program();
            Words sum{};
            GW_EACH_VECTOR (v) {
                const Words weight = load<Words>(answers.weight + v * kLanes);
#ifdef __AVX512F__
                sum += Words(_mm512_fixupimm_ps(__m512(weight), value[v], __m512i(rules[v]), 0));
#else
                sum += earned(value[v], load<Floats>(answers.sign + v * kLanes),
                              load<Floats>(answers.limit + v * kLanes), weight);
#endif
            }
            tally = sum_lanes(Ints(sum));
        }
    }

    const u8* code;
    const u32* input;
    const float *constant, *data;
    const u64 stride;
    Floats *value, *top;  // the accumulator, and the end of the stack

private:
    static constexpr u32 kVectors = kLines * kLineFloats / kLanes;
    static constexpr u32 kTake = kActions;  // the operand replaces the accumulator

    // A role is part of the code, since every jump here is hard to predict: there is one for each operator.
    GW_FN void run_program() {
#define GW_CASE(action, source, role)       \
    case action + source + role:            \
        if (role == kStartsSubtree) push(); \
        act<action, source>();              \
        if (role == kEndsProgram) return;   \
        break;
#define GW_CASES(source, role)       \
    GW_CASE(kAdd, source, role)      \
    GW_CASE(kSubtract, source, role) \
    GW_CASE(kMultiply, source, role) \
    GW_CASE(kDivide, source, role) GW_CASE(kSubtractFrom, source, role) GW_CASE(kDivideInto, source, role)
        act<kTake, kInput>();
        for (;;) {
            switch (*code++) {
                GW_CASES(kInput, kGoesOn)
                GW_CASES(kConstant, kGoesOn)
                GW_CASES(kStack, kGoesOn)
                GW_CASES(kInput, kStartsSubtree)
                GW_CASES(kConstant, kStartsSubtree)
                GW_CASES(kInput, kEndsProgram)
                GW_CASES(kConstant, kEndsProgram)
                GW_CASES(kStack, kEndsProgram)
                case kLoneInput: return;
                default: __builtin_unreachable();
            }
        }
#undef GW_CASES
#undef GW_CASE
    }

    GW_FN void push() {
        GW_EACH_VECTOR (v) top[v] = value[v];
        top += kVectors;
        act<kTake, kInput>();
    }

    template <u32 kAction, u32 kSource>
    GW_FN void act() {
        const float *row = nullptr, *later = nullptr;
        Floats operand{};
        if (kSource == kConstant) operand = broadcast(*constant++);
        if (kSource == kStack) row = reinterpret_cast<const float*>(top -= kVectors);
        if (kSource == kInput) {
            later = data + input[Tape::kLookAhead] * stride, row = data + *input++ * stride;
            conceal(row), conceal(later);
        }
        GW_EACH_VECTOR (v) {
            if (kSource == kInput && v * kLanes % kLineFloats == 0)
                __builtin_prefetch(later + v * kLanes, 0, 2);
            if (kSource != kConstant) operand = load<Floats>(row + v * kLanes);
            value[v] = kAction == kTake           ? operand
                       : kAction == kSubtractFrom ? operand - value[v]
                       : kAction == kDivideInto   ? operand / value[v]
                                                  : apply(kAction, value[v], operand);
        }
    }
};

}  // namespace gw

#undef GW_EACH_VECTOR
