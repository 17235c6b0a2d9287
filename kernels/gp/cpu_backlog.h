// CPU only: programs that wait to be evaluated on many patients. All of them meet one sweep of patients
// before any meets the next, so that sweep's inputs come from memory once, and then from the cache.
#pragma once

#include <mutex>

#include "gp/cpu_machine.h"

namespace gw {

class Backlog {
public:
    // With fewer, the Interpreter is faster, as it spends less on each program.
    static constexpr u32 kFewestPatients = kLanes == 16 ? 512 : kLanes == 8 ? 1280 : 4096;

    Backlog(const Generation& generation, const float* data, const float* answers, u32* fitness)
        : generation_(generation), data_(data), answers_(answers), fitness_(fitness) {}

    // As Interpreter::evaluate, but a fitness may be set only by the last call of `play`.
    i64 evaluate(const Program* programs, const u32* places, u32 count) {
        i64 nodes = 0;
        tape_.make_room(count);
        for (u32 i = 0; i < count; ++i) {
            const Program& program = programs[places[i]];
            nodes += program.length();
            if (float value; tape_.append(program, value)) {
                places_.push_back(places[i]);
            } else {
                const u64 tally = value >= 0 ? generation_.poor : value < 0 ? u64(generation_.good) << 32 : 0;
                fitness_[places[i]] = fitness_of(tally, generation_);
            }
        }
        return nodes;
    }

    // Once for each sweep, in any order and on any threads.
    void play(u32 sweep) {
        const Sweeps all(generation_.stride);
        const u32 first = all.first_patient(sweep), stride = generation_.stride;
        std::vector<u32> found(places_.size());
        with_width<kFewestLines>(all.lines(sweep), [&](auto lines) {
            Machine<lines>::play(tape_, data_ + first, Answers(answers_ + first, stride), stride, found);
        });
        const std::lock_guard lock(mutex_);
        tallies_.resize(found.size());
        for (u64 i = 0; i < found.size(); ++i) tallies_[i] += widened(found[i]);
        if (++played_ < all.count) return;
        for (u64 i = 0; i < found.size(); ++i) fitness_[places_[i]] = fitness_of(tallies_[i], generation_);
    }

private:
    // Sweeps are narrowest at one line more than kFewestPatients.
    static constexpr u32 kFullSweeps = kFewestPatients / kLineFloats / kMaxLines;
    static constexpr u32 kFewestLines = (kFullSweeps * kMaxLines + 1) / (kFullSweeps + 1);
    static_assert(kFullSweeps * kMaxLines * kLineFloats == kFewestPatients);

    Tape tape_;
    std::vector<u32> places_;
    std::vector<u64> tallies_;
    u32 played_ = 0;
    std::mutex mutex_;
    const Generation generation_;
    const float *data_, *answers_;
    u32* fitness_;
};

}  // namespace gw
