// CPU only: evaluates a batch of programs as one flat list of steps, each `row = left op right` on a sweep
// of patients. No jump depends on a program's shape or length, and the inputs are known well ahead.
#pragma once

#include "gp/cpu_plans.h"
#include "gp/cpu_steps.h"
#include "gp/cpu_sweeps.h"

namespace gw {

// Built once: each constant as a whole vector.
struct Tables {
    Floats constants[kFirstInput] = {};

    Tables() {
        for (u32 node = kFirstConstant; node < kFirstInput; ++node)
            constants[node] = broadcast(constant_value(node));
    }
};

inline const Tables& tables() {
    static const Tables built;
    return built;
}

template <u32 kBatch>
class Interpreter {
public:
    Interpreter(const Generation& generation, const float* data, const float* answers, u32* fitness)
        : generation_(generation), data_(data), answers_(answers), fitness_(fitness) {}

    // Sets fitness[place] for programs[place], at up to kBatch places. Returns the number of their nodes.
    i64 evaluate(const Program* programs, const u32* places, u32 count) {
        if (count == 0) return 0;
        const i64 nodes = list_steps(programs, places, count);
        list_inputs();
        std::memset(poor_, 0, sizeof poor_);
        std::memset(good_, 0, sizeof good_);
        const Sweeps sweeps(generation_.stride);
        for (u32 i = 0; i < sweeps.count; ++i)
            with_width(sweeps.lines(i), [&](auto lines) { sweep<lines>(sweeps.first_patient(i), count); });
        const Generation generation = generation_;
        u32 found[kBatch];
        for (u32 i = 0; i < kBatch; ++i) found[i] = fitness_of(poor_[i] | u64(good_[i]) << 32, generation);
        for (u64 i = 0; i < count; ++i) fitness_[places[i]] = found[i];
        return nodes;
    }

private:
    static constexpr u32 kGroup = 16;        // programs whose outputs are judged together
    static constexpr u32 kLinesAhead = 160;  // between asking for an input and using it
    static constexpr u32 kMostAhead = 32;    // the same, in inputs
    static constexpr u32 kEntries = kBatch * 2 * kMaxSteps + kMostAhead;
    static_assert(kBatch % kGroup == 0 && kGroup % kLanes == 0);

    i64 list_steps(const Program* programs, const u32* places, u32 count) {
        const Plans& plans = gw::plans();
        u64 end = 0, operators = 0;
        for (u64 i = 0; i < count; ++i) {
            const Program& program = programs[places[i]];
            const u32 shape = program.shape();
            const Plan& plan = plans.of(shape);
            look_up(plan.operands, program, operands_ + end);
            look_up(plan.actions, program, actions_ + end);
            operators += count_bits(shape);
            end += 2 * count_bits(shape | (shape == 0));
            actions_[end - 1] = ~i32(kFirstOutputRow + i % kGroup);
            group_ends_[i / kGroup] = u32(end);
        }
        entries_ = u32(end);
        store(operands_ + end, Ints{});
        actions_[end] = kAdd;
        return i64(2 * operators + count);
    }

    void list_inputs() {
        u32 count = 0;
        for (u64 at = 0, end = entries_; at < end; at += kLanes) {
            const Ints input = load<Ints>(operands_ + at) - i32(kFirstInput);
            count += store_chosen(inputs_ + count, Words(input), input >= 0);
        }
        std::memset(inputs_ + count, 0, (kMostAhead + 1) * sizeof(u32));
        input_count_ = count;
    }

    void locate_operands(u32 first, u32 row_bytes) {
        const u32 input_bytes = generation_.stride * sizeof(float);
        const u64 inputs = u64(data_ + first) - u64(kFirstInput) * input_bytes;
        const u64 constants = u64(tables_.constants), rows = u64(scratch_);
        for (u64 at = 0, end = entries_; at < end; at += kLanes) {
            const Words nodes = load<Words>(operands_ + at);
            store(strides_ + at, nodes < kFirstInput ? Words{} : all_lanes(sizeof(Floats)));
#ifdef __AVX2__
            for (u64 half = at; half < at + kLanes; half += kLanes / 2) {
                const auto node = load_widened(operands_ + half);
                const Longs row = rows + product_of_low_halves(Longs(~node), Longs{} + row_bytes);
                const Longs input = inputs + product_of_low_halves(Longs(node), Longs{} + input_bytes);
                const Longs constant = constants + Longs(node) * sizeof(Floats);
                store(addresses_ + half, node >= kFirstInput ? input : node < 0 ? row : constant);
            }
#else
            const u64 bases[] = {rows, constants, inputs}, sizes[] = {row_bytes, sizeof(Floats), input_bytes};
            for (u64 i = at; i < at + kLanes; ++i) {
                const i32 node = operands_[i], kind = (node >= 0) + (node >= i32(kFirstInput));
                addresses_[i] = bases[kind] + u64(node ^ node >> 31) * sizes[kind];
            }
#endif
        }
    }

    // Adds the patients from `first` on to the tallies.
    template <u32 kLines>
    __attribute__((noinline)) void sweep(u32 first, u32 count) {
        constexpr u32 kVectors = kLines * kLineFloats / kLanes;
        const u64 stride = generation_.stride;
        const float* data = data_ + first;
        const auto prefetch = [&](u64 input) {
            const float* values = data + inputs_[input] * stride;
#pragma GCC unroll 16
            for (u32 line = 0; line < kLines; ++line) __builtin_prefetch(values + line * kLineFloats);
        };
        const auto operand = [&](u64 at) {
            return Operand{reinterpret_cast<const char*>(addresses_[at]), strides_[at]};
        };
        // A prefetch waits for its page's address. In a tight loop, those waits overlap.
        for (u64 input = 0, inputs = input_count_; input < inputs; ++input)
            __builtin_prefetch(data + inputs_[input] * stride, 0, 2);
        const u32 lead = lesser(kMostAhead, kLinesAhead / kLines);
        for (u32 input = 0; input < lead; ++input) prefetch(input);
        locate_operands(first, kVectors * sizeof(Floats));
        std::memset(scratch_ + kZeroRow * kVectors, 0, kVectors * sizeof(Floats));

        // Each step asks for one input, moving on at the pace at which they are used. In 2^-32 of an input.
        const u64 pace = (u64(input_count_) << 32) / (entries_ / 2);
        u64 ahead = u64(lead) << 32, at = 0;
        u32 next_op = actions_[0] & 3;
        for (u32 done = 0; done < count; done += kGroup) {
            for (const u64 end = group_ends_[done / kGroup]; at < end; at += 2, ahead += pace) {
                const u32 op = next_op;  // read a step early, so that a wrong guess is found out sooner
                next_op = actions_[at + 2] & 3;
                prefetch(ahead >> 32);
                Floats* row = scratch_ + u64(~actions_[at + 1]) * kVectors;
                run_step<kVectors>(row, op, operand(at), operand(at + 1));
            }
            judge<kVectors>(first, done);
        }
    }

    // All output rows. In the last group some are stale, and their tallies go unread.
    template <u32 kVectors>
    __attribute__((noinline)) void judge(u32 first, u32 done) {
        const Answers answers(answers_ + first, generation_.stride);
        for (u32 part = 0; part < kGroup; part += kLanes) {
            const Floats* outputs = scratch_ + (kFirstOutputRow + part) * kVectors;
            Words sums[kLanes] = {};
#pragma GCC unroll 1
            for (u32 at = 0; at < kVectors * kLanes; at += kLanes, ++outputs) {
                const Floats sign = load<Floats>(answers.sign + at), limit = load<Floats>(answers.limit + at);
                const Words weight = load<Words>(answers.weight + at);
#pragma GCC unroll 16
                for (int i = 0; i < kLanes; ++i)
                    sums[i] += earned(outputs[i * kVectors], sign, limit, weight);
            }
            const Words tallies = sum_each(sums);
            store(poor_ + done + part, load<Words>(poor_ + done + part) + (tallies & 0xFFFF));
            store(good_ + done + part, load<Words>(good_ + done + part) + (tallies >> 16));
        }
    }

    alignas(64) Floats scratch_[(kFirstOutputRow + kGroup) * kMaxLines * kLineFloats / kLanes] = {};
    // Two entries for each step, as in a Plan.
    i32 operands_[kEntries], actions_[kEntries];
    u32 strides_[kEntries];
    u64 addresses_[kEntries];
    u32 inputs_[kEntries];  // in the order of their use
    u32 poor_[kBatch], good_[kBatch], group_ends_[kBatch / kGroup];
    u32 entries_ = 0, input_count_ = 0;
    const Tables& tables_ = tables();
    const Generation generation_;
    const float *data_, *answers_;
    u32* fitness_;
};

}  // namespace gw
