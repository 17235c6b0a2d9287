// The CPU driver of the tree GP. It breeds and evaluates together, patch by patch, so that a deme's
// programs and their inputs are still in the cache when the next row needs them. With many
// patients they would not be, so there the patches' programs wait in backlogs, and are evaluated together.
#include <deque>
#include <numeric>

#include "common/parallel.h"
#include "gp/cpu_backlog.h"
#include "gp/cpu_breeder.h"
#include "gp/cpu_interpreter.h"
#include "gp/cpu_votes.h"

using namespace gw;

namespace {

constexpr u32 kPatchWidth = 64, kPatchHeight = 256;
constexpr u32 kPatchesForEachThread = 8;   // at least, so that a small grid keeps all threads busy
constexpr i64 kWaitingPrograms = 1 << 17;  // in all backlogs, which then share each read from memory

GW_FN u32 parts(u32 whole, u32 part) { return (whole + part - 1) / part; }

// Fills a rectangle of the first generation, and lists its cells.
u32 grow_rectangle(const Generation& generation, u32 left, u32 top, u32 width, u32 height, Program* programs,
                   u32* cells) {
    u32 count = 0;
    for (u32 y = top; y < top + height; ++y) {
        for (u32 x = left; x < left + width; ++x) {
            const u32 cell = cells[count++] = y * generation.width + x;
            grow_at_once(programs[cell], kMaxDepth, generation.inputs, cell_stream(generation, cell));
        }
    }
    return count;
}

GW_FN u32 highest(const u32* values, u64 count) {
    u32 most = 0;
    for (u64 i = 0; i < count; ++i) most = greater(most, values[i]);
    return most;
}

// Calls work(task, evaluator) for each task, which hands it up to `task_size` programs, a batch at a time.
// Their fitness is set on return.
template <class Work>
void with_evaluators(const Generation& generation, const float* data, const float* answers, u32* fitness,
                     i64 tasks, i64 task_size, i64 threads, Work work) {
    if (generation.stride < Backlog::kFewestPatients) {
        return parallel_for(tasks, threads, [&](i64 task, i64) {
            Interpreter<kBatch> interpreter(generation, data, answers, fitness);
            work(task, interpreter);
        });
    }
    const i64 at_once = greater(kWaitingPrograms / task_size, 2 * threads);
    for (i64 first = 0; first < tasks; first += at_once) {
        const i64 count = lesser(at_once, tasks - first);
        std::deque<Backlog> backlogs;
        for (i64 i = 0; i < count; ++i) backlogs.emplace_back(generation, data, answers, fitness);
        parallel_for(count, threads, [&](i64 i, i64) { work(first + i, backlogs[i]); });
        parallel_for(count * Sweeps(generation.stride).count, threads,
                     [&](i64 i, i64) { backlogs[i % count].play(u32(i / count)); });
    }
}

// Fills `children` and their fitness, and returns the number of nodes evaluated.
i64 next_generation(const Generation generation, const float* data, const float* answers,
                    const Program* parents, const u32* parent_fitness, Program* children, u32* fitness,
                    i64 threads) {
    const u32 across = parts(generation.width, kPatchWidth);
    const u32 bands = threads > 1 ? parts(u32(kPatchesForEachThread * threads), across) : 1;
    const u32 patch_height = lesser(kPatchHeight, parts(generation.height, bands));
    const i64 patches = i64(across) * parts(generation.height, patch_height);
    std::atomic<i64> all_nodes{0};
    const auto fill_patch = [&](i64 patch, auto& evaluator) {
        const u32 left = patch % across * kPatchWidth, top = patch / across * patch_height;
        const u32 width = lesser(kPatchWidth, generation.width - left);
        const u32 bottom = lesser(top + patch_height, generation.height);
        Breeder breeder(generation, parents, parent_fitness, children, fitness);
        u32 cells[kBatch], count = 0;
        i64 nodes = 0;
        for (u32 y = top; y < bottom; y += kBatch / width) {
            const u32 height = lesser(kBatch / width, bottom - y);
            // The batch before is evaluated while this one's parents arrive from memory.
            if (!generation.is_first) breeder.select(left, y, width, height);
            nodes += evaluator.evaluate(children, cells, count);
            count = generation.is_first ? grow_rectangle(generation, left, y, width, height, children, cells)
                                        : breeder.breed(cells);
        }
        all_nodes += nodes + evaluator.evaluate(children, cells, count);
    };
    with_evaluators(generation, data, answers, fitness, patches, kPatchWidth * patch_height, threads,
                    fill_patch);
    return all_nodes;
}

void tile_winners(const Generation& generation, const Program* programs, const u32* fitness, Program* winners,
                  u32* winner_fitness, i64 tiles, i64 threads) {
    parallel_for(tiles, threads, [&](i64 number, i64) {
        const Tile tile(generation, u32(number));
        u32 fittest = 0;
        u64 best = 0;
        // The first sweep is vectorised, and spares the second from reading any but the fittest programs.
        for (u32 row = 0; row < tile.width * tile.height; row += tile.width) {
            fittest = greater(fittest, highest(fitness + tile.cell(row), tile.width));
        }
        for (u32 row = 0; row < tile.width * tile.height; row += tile.width) {
            const u32 first = tile.cell(row);
            if (highest(fitness + first, tile.width) < fittest) continue;
            for (u32 x = 0; x < tile.width; ++x) {
                if (fitness[first + x] == fittest)
                    best = greater(best, Tile::rank(fittest, programs[first + x].length(), row + x));
            }
        }
        winners[number] = programs[tile.cell(Tile::place_of(best))];
        winner_fitness[number] = u32(best >> 32);
    });
}

}  // namespace

// The generations from `start` to `end` of one run for each key. `programs` and `fitness` hold two
// generations of `abreast` runs, so any more runs must be whole. The winners are runs x generations x tiles.
GW_EXPORT void evolve(const Generation* settings, const u64* keys, const float* data, const float* answers,
                      Program* programs, u32* fitness, Program* winners, u32* winner_fitness, i64* nodes,
                      i64 runs, i64 generations, i64 tiles, i64 start, i64 end, i64 abreast, i64 threads) {
    const i64 cells = i64(settings->width) * settings->height, teams = lesser(runs, abreast);
    parallel_for(runs, teams, [&](i64 run, i64 team) {
        const i64 home = 2 * (runs <= abreast ? run : team), helpers = threads / teams;
        Generation generation = *settings;
        for (i64 number = start; number < end; ++number) {
            generation.key = subkey(keys[run], number), generation.is_first = number == 0;
            const i64 now = (home + number % 2) * cells, before = (home + 1 - number % 2) * cells;
            const i64 place = (run * generations + number) * tiles;
            nodes[run] += next_generation(generation, data, answers, programs + before, fitness + before,
                                          programs + now, fitness + now, helpers);
            tile_winners(generation, programs + now, fitness + now, winners + place, winner_fitness + place,
                         tiles, helpers);
        }
    });
}

GW_EXPORT void evaluate(const Generation* generation, const float* data, const float* answers,
                        const Program* programs, u32* fitness, i64 count, i64 threads) {
    const auto hand_over = [&](i64 task, auto& evaluator) {
        u32 places[kBatch];
        std::iota(places, places + kBatch, u32(task * kBatch));
        evaluator.evaluate(programs, places, u32(lesser<i64>(kBatch, count - task * kBatch)));
    };
    with_evaluators(*generation, data, answers, fitness, parts(u32(count), kBatch), kBatch, threads,
                    hand_over);
}

// Adds twice the votes for poor to `halves`. `rows` is inputs x patients.
GW_EXPORT void count_votes(const u32* code, i64 length, const float* constants, const i64* seats,
                           const float* rows, i64* halves, i64 patients) {
    const FlushDenormals flush;
    for (i64 first = 0; first < patients; first += kVoteSweep) {
        sweep_votes(Committee{code, length, constants, seats}, rows + first, patients, halves + first,
                    u32(lesser<i64>(kVoteSweep, patients - first)));
    }
}
