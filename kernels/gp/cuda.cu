// The CUDA driver of the tree GP. A launch serves several runs, whose grids lie one after another.
// A thread breeds one cell, and a warp evaluates 32 cells' programs in turn.
#include "common/warp.h"
#include "gp/breeding.h"

using namespace gw;

// These three are mirrored in genewinnow/backends/driver.py and genewinnow/search/gp/engine.py.
constexpr u32 kBlock = 128;
constexpr u32 kSweep = 96;   // patients at a time: the paper's 91 in one sweep
constexpr u32 kSlice = 512;  // the places of a tile that one warp ranks
static_assert(kSweep <= kMaxSweep);

constexpr u32 kUnknown = 0xFFFFFFFF;  // above any fitness: the program has yet to be evaluated

// Word i becomes word i + by. An index that is not known at compile time would put them in local memory.
GW_FN Program rotated(Program program, u32 by) {
#pragma unroll
    for (u32 step = 1; step <= kMaxNodes; step *= 2) {
        const Program before = program;
#pragma unroll
        for (u32 at = 0; at <= kMaxNodes; ++at)
            program.words[at] = by & step ? before.words[(at + step) & kMaxNodes] : before.words[at];
    }
    return program;
}

// Generation `number` of each run. A child that equals its mother keeps her fitness.
extern "C" __global__ void __launch_bounds__(kBlock)
    breed(Generation generation, const u64* run_keys, i64 number, const Program* parents,
          const u32* parent_fitness, Program* children, u32* fitness, i64 count) {
    if (thread_number() >= count) return;
    const u32 own = u32(thread_number()), cells = generation.width * generation.height, cell = own % cells;
    generation.key = subkey(run_keys[own / cells], number);
    parents += own - cell;
    parent_fitness += own - cell;
    Random random = cell_stream(generation, cell);
    Program donor{};
    if (number == 0) {
        grow(donor, kMaxDepth, generation.inputs, random);
        children[own] = donor;
        fitness[own] = kUnknown;
        return;
    }
    const u32 x = cell % generation.width, y = cell / generation.width;
    const u32 variation = choose_variation(generation, random);
    const u32 chosen = choose_parent(generation, parent_fitness, x, y, random);
    Splice splice;
    if (variation == kCrossover) {
        donor = parents[choose_parent(generation, parent_fitness, x, y, random)];
        splice = cross(parents[chosen], donor, random);
    } else if (variation == kPointMutation) {
        splice = mutate_point(parents[chosen], donor, generation.inputs, random);
    } else if (variation == kConstantMutation) {
        splice = mutate_constant(parents[chosen], donor, random);
    } else {
        splice = mutate_subtree(parents[chosen], donor, generation.inputs, random);
    }
    const Program mother = parents[chosen], graft = rotated(donor, splice.from - splice.cut),
                  tail = rotated(mother, splice.resume - splice.cut - splice.count);
    const u32 marks = child_marks(splice, mother.marks(), donor.marks());
    Program child;
    u32 changes = 0;
#pragma unroll
    for (u32 at = 0; at <= kMaxNodes; ++at) {
        child.words[at] =
            child_word<i32>(at, splice, marks, mother.words[at], graft.words[at], tail.words[at]);
        changes |= child.words[at] ^ mother.words[at];
    }
    children[own] = child;
    fitness[own] = changes ? kUnknown : parent_fitness[chosen];
}

struct ConstantTable {
    float values[kConstants] = {};

    __device__ constexpr ConstantTable() {
        for (u32 i = 0; i < kConstants; ++i) values[i] = constant_value(kFirstConstant + i);
    }
};
__device__ constexpr ConstantTable kConstantTable;

// A leaf and the operator that follows it are one step. An operator is added to a kWith.
enum Step : u32 { kPushInput = 2, kPushConstant, kWithInput = 4, kWithConstant = 8, kWithStack = 12 };

// A program as the interpreter follows it. Each lane translates its own, so 32 cost as much as one.
struct Plan {
    union Leaf {
        u32 input;
        float constant;
    } leaves[kMaxStack];
    u32 inputs;    // bit i: leaf i is an input
    u32 steps[2];  // four bits each. In two words, so that plans lie in different banks of shared memory

    GW_FN void translate(const Program program) {
        u64 all_steps = 0;
        u32 shift = 0, leaf = 0, all_inputs = 0;
#pragma unroll
        for (u32 i = 0; i < kMaxNodes; ++i) {
            if (i >= program.length()) break;
            const u32 node = program.words[i];
            u32 step = kWithStack + node;
            if (node >= kOperators) {
                const bool is_input = node >= kFirstInput;
                if (is_input) {
                    leaves[leaf].input = node - kFirstInput;
                } else {
                    leaves[leaf].constant = kConstantTable.values[node - kFirstConstant];
                }
                all_inputs |= u32(is_input) << leaf++;
                step = program.shape() >> (i + 1) & 1
                           ? (is_input ? kWithInput : kWithConstant) + program.words[i + 1]
                           : (is_input ? kPushInput : kPushConstant);
            } else if (!(program.shape() << 1 >> i & 1)) {
                continue;  // it went with the leaf before it
            }
            all_steps |= u64(step) << shift;
            shift += 4;
        }
        inputs = all_inputs;
        steps[0] = u32(all_steps);
        steps[1] = u32(all_steps >> 32);
    }
};

// A lane's three patients of a sweep. They lie a warp apart, so that a warp's reads coalesce.
struct Values {
    float a, b, c;

    GW_FN static Values at(const float* first) { return {first[0], first[kWarpSize], first[2 * kWarpSize]}; }
    GW_FN Values operator+(Values other) const { return {a + other.a, b + other.b, c + other.c}; }
    GW_FN Values operator-(Values other) const { return {a - other.a, b - other.b, c - other.c}; }
    GW_FN Values operator*(Values other) const { return {a * other.a, b * other.b, c * other.c}; }
    GW_FN Values operator/(Values other) const { return {a / other.a, b / other.b, c / other.c}; }
};

// One patient's column of the data. The last sweep runs on into the next rows, where nothing has weight.
struct Column {
    const float* top;
    u32 row_bytes;

    GW_FN const float* at(u32 input) const {
        return reinterpret_cast<const float*>(reinterpret_cast<const char*>(top) + u64(input) * row_bytes);
    }
};

// All lanes take the same steps, so the warp never diverges. The stack's top is in registers.
GW_FN Values interpret(const Plan& plan, Column column, float* stack) {
    const Plan::Leaf* leaf = plan.leaves;
    Values top{};
    const auto input = [&] { return Values::at(column.at(leaf++->input)); };
    const auto constant = [&] {
        const float value = leaf++->constant;
        return Values{value, value, value};
    };
    const auto push = [&](Values next) {
        stack[0] = top.a, stack[kWarpSize] = top.b, stack[2 * kWarpSize] = top.c;
        stack += kSweep;
        return next;
    };
    const auto pop = [&] { return Values::at(stack -= kSweep); };
    u64 steps = plan.steps[0] | u64(plan.steps[1]) << 32;
    do {
        switch (u32(steps) & 15) {
            case kPushInput: top = push(input()); break;
            case kPushConstant: top = push(constant()); break;
            case kWithInput + kAdd: top = top + input(); break;
            case kWithInput + kSubtract: top = top - input(); break;
            case kWithInput + kMultiply: top = top * input(); break;
            case kWithInput + kDivide: top = top / input(); break;
            case kWithConstant + kAdd: top = top + constant(); break;
            case kWithConstant + kSubtract: top = top - constant(); break;
            case kWithConstant + kMultiply: top = top * constant(); break;
            case kWithConstant + kDivide: top = top / constant(); break;
            case kWithStack + kAdd: top = pop() + top; break;
            case kWithStack + kSubtract: top = pop() - top; break;
            case kWithStack + kMultiply: top = pop() * top; break;
            case kWithStack + kDivide: top = pop() / top; break;
            default: __builtin_unreachable();
        }
    } while (steps >>= 4);
    return top;
}

// Sets each fitness that is kUnknown. Without the second bound, ptxas spills to save registers.
extern "C" __global__ void __launch_bounds__(kBlock, 8)
    evaluate(Generation generation, const float* data, const float* answer_rows, const Program* programs,
             u32* fitness, i64 count) {
    __shared__ Plan block_plans[kBlock / kWarpSize][kWarpSize + 1];
    __shared__ float stacks[kBlock / kWarpSize][(kMaxStack - 1) * kSweep];
    const u32 lane = lane_number();
    const i64 own = thread_number();
    const bool is_unknown = own < count && fitness[own] == kUnknown;
    const u32 unknown = __ballot_sync(kWholeWarp, is_unknown);
    if (!unknown) return;
    // The plans lie side by side, and one without inputs follows the last.
    Plan* const plans = block_plans[threadIdx.x / kWarpSize];
    Plan *const own_plan = plans + count_bits(unknown & ((1u << lane) - 1)), *const end =
                                                                                 plans + count_bits(unknown);
    if (is_unknown) own_plan->translate(programs[own]);
    if (lane == 0) end->inputs = 0;
    __syncwarp();

    const Answers answers(answer_rows, generation.stride);
    u64 tally = 0;
    for (u32 first = 0; first < generation.stride; first += kSweep) {
        float sign[3], limit[3];
        i32 weight[3];
#pragma unroll
        for (u32 k = 0; k < 3; ++k) {
            const u32 patient = first + k * kWarpSize + lane, within = lesser(patient, generation.stride - 1);
            sign[k] = answers.sign[within];
            limit[k] = answers.limit[within];
            weight[k] = patient == within ? answers.weight[within] : 0;
        }
        const Column column{data + first + lane, 4 * generation.stride};
        // Four lanes ask for each leaf's row, which touches at most four cache lines.
        const Column wanted{data + first + lesser(lane % 4 * kWarpSize, kSweep - 1), column.row_bytes};
        u32 own_sweep = 0;
        for (const Plan* plan = plans; plan != end; ++plan) {
            const Plan& next = plan[1];  // its rows come while this one runs
            if (next.inputs >> lane / 4 & 1) prefetch(wanted.at(next.leaves[lane / 4].input));
            const Values output = interpret(*plan, column, stacks[threadIdx.x / kWarpSize] + lane);
            const u32 sweep = warp_sum(u32(earned(output.a, sign[0], limit[0], weight[0])) +
                                       u32(earned(output.b, sign[1], limit[1], weight[1])) +
                                       u32(earned(output.c, sign[2], limit[2], weight[2])));
            if (plan == own_plan) own_sweep = sweep;
        }
        tally += widened(own_sweep);
    }
    if (is_unknown) fitness[own] = fitness_of(tally, generation);
}

// Raises each tile's rank, 0 at first, to its winner's. A warp takes one of a tile's `slices`.
extern "C" __global__ void __launch_bounds__(kBlock)
    rank_tiles(Generation generation, const Program* programs, const u32* fitness, u64* ranks, i64 tiles,
               i64 slices, i64 count) {
    if (warp_number() >= count * slices) return;
    const u32 number = u32(warp_number() / slices), first = u32(warp_number() % slices) * kSlice;
    const u32 run_start = number / u32(tiles) * generation.width * generation.height;
    const Tile tile(generation, number % u32(tiles));
    const u32 end = lesser(first + kSlice, tile.width * tile.height);
    u64 best = 0;
    for (u32 place = first + lane_number(); place < end; place += kWarpSize) {
        const u32 cell = run_start + tile.cell(place);
        if (fitness[cell] >= best >> 32)
            best = greater(best, Tile::rank(fitness[cell], programs[cell].length(), place));
    }
    for (int flip = kWarpSize / 2; flip > 0; flip /= 2)
        best = greater(best, __shfl_xor_sync(kWholeWarp, best, flip));
    if (lane_number() == 0) atomicMax(ranks + number, best);
}

// A thread copies one tile's winner, and clears its rank for the next generation.
extern "C" __global__ void __launch_bounds__(kBlock)
    tile_winners(Generation generation, const Program* programs, u64* ranks, Program* winners,
                 u32* winner_fitness, i64 tiles, i64 count) {
    if (thread_number() >= count) return;
    const u32 number = u32(thread_number());
    const u32 run_start = number / u32(tiles) * generation.width * generation.height;
    const Tile tile(generation, number % u32(tiles));
    winners[number] = programs[run_start + tile.cell(Tile::place_of(ranks[number]))];
    winner_fitness[number] = u32(ranks[number] >> 32);
    ranks[number] = 0;
}
