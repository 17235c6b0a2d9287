// CPU only: many programs as one tape of instructions, for a machine with an accumulator and a stack.
#pragma once

#include <vector>

#include "gp/cpu_plans.h"

namespace gw {

// An instruction does `accumulator = accumulator action operand`. Its code is the sum of an action, the
// operand's source and a role. An action is an operator, or one of these two with its operands swapped.
enum Action : u32 { kSubtractFrom = kOperators, kDivideInto, kActions };
constexpr u32 kInput = 0, kConstant = kActions, kStack = 2 * kActions;
// A program starts with the next input in the accumulator. So does a subtree, which first pushes what is
// there.
constexpr u32 kGoesOn = 0, kStartsSubtree = 3 * kActions, kEndsProgram = 6 * kActions;
constexpr u32 kLoneInput = 9 * kActions;  // the whole code of a program with no operator

class Tape {
public:
    static constexpr u32 kLookAhead = 16;  // so many inputs may be read beyond the last

    const u8* code() const { return code_.data(); }
    const u32* inputs() const { return inputs_.data(); }
    const float* constants() const { return constants_.data(); }

    // Before `append`, for so many more programs.
    void make_room(u64 programs) {
        const auto grow = [](auto& list, u64 size) { list.resize(greater<u64>(list.size(), size)); };
        grow(code_, code_count_ + programs * kMaxSteps);
        grow(inputs_, input_count_ + programs * kMaxStack + kLookAhead);
        grow(constants_, constant_count_ + programs * kMaxStack);
    }

    // Subtrees without an input are worked out here, once for all patients. If that is the whole program,
    // it adds nothing, sets `value` and returns false.
    GW_FN bool append(const Program& program, float& value) {
        static constexpr u8 kActionOf[2][kOperators] = {{kAdd, kSubtract, kMultiply, kDivide},
                                                        {kAdd, kSubtractFrom, kMultiply, kDivideInto}};
        const Plan& plan = plans_.of(program.shape());
        // A plan's entries as 32 slots: the nodes, then the rows. `known` has a bit for each that has a
        // value.
        constexpr u32 kRows = 0xFFFF0000;
        const auto slot = [](i8 entry) { return u32(entry) % 32; };
        const auto input_at = [&](u32 place) { return program.words[place % 16] - kFirstInput; };
        float values[32] = {};
        for (u32 i = 0; i <= kMaxNodes; ++i) values[i] = constant_value(u16(program.words[i]));
        u32 known = program.constants(), result = 0;

        u8* code = code_.data() + code_count_;
        u32 *const first_input = inputs_.data() + input_count_, *input = first_input;
        float* constant = constants_.data() + constant_count_;
        for (u32 at = 0, end = program.length() - 1; at < end; at += 2) {
            const u32 left = slot(plan.operands[at]), right = slot(plan.operands[at + 1]);
            const u32 op = program.words[plan.actions[at]];
            result = slot(plan.actions[at + 1]);
            if (known >> left & known >> right & 1) {
                values[result] = apply(op, values[left], values[right]);
                known |= 1u << result;
                continue;
            }
            // The accumulator holds the last result, or else is given an input.
            const u32 swaps = (known >> left | (kRows & ~known) >> right) & 1;
            const u32 held = swaps ? right : left, operand = left ^ right ^ held;
            const u32 starts = ~kRows >> held & 1, pushes = starts & (input != first_input);
            const u32 is_constant = known >> operand & 1, is_stacked = (kRows & ~known) >> operand & 1;
            *code++ = u8(kActionOf[swaps][op] + is_constant * kConstant + is_stacked * kStack +
                         pushes * kStartsSubtree);
            // No branch could be predicted here, so each entry is written, and then kept or not.
            *input = input_at(held), input += starts;
            *input = input_at(operand), input += 1 - is_constant - is_stacked;
            *constant = values[operand], constant += is_constant;
            known &= ~(1u << result);
        }
        value = values[result];
        if (known >> result & 1) return false;
        if (input == first_input) {
            *input++ = input_at(0), *code++ = kLoneInput;
        } else {
            code[-1] += kEndsProgram;
        }
        *input = 0;
        code_count_ = code - code_.data();
        input_count_ = input - inputs_.data();
        constant_count_ = constant - constants_.data();
        return true;
    }

private:
    std::vector<u8> code_;
    std::vector<u32> inputs_;
    std::vector<float> constants_;
    u64 code_count_ = 0, input_count_ = 0, constant_count_ = 0;
    const Plans& plans_ = plans();
};

}  // namespace gw
