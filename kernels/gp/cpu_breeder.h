// CPU only: breeds a batch of cells in phases. Each phase is a loop of like work, most of it a vector of
// cells at a time, so that branches are predicted and the parents arrive before they are needed.
#pragma once

#include "gp/cpu_variation.h"

namespace gw {

constexpr u32 kBatch = 128;

class Breeder {
public:
    Breeder(const Generation& generation, const Program* parents, const u32* parent_fitness,
            Program* children, u32* fitness)
        : generation_(generation),
          parents_(parents),
          parent_fitness_(parent_fitness),
          children_(children),
          fitness_(fitness) {}

    // Chooses the parents for a rectangle of at most kBatch cells, and asks for them from memory.
    void select(u32 left, u32 top, u32 width, u32 height) {
        all_.count = width * height;
        for (u32 row = 0; row < height; ++row) {
            for (u32 column = 0; column < width; column += kLanes) {
                store(all_.x + row * width + column, counting_from(left + column));
                store(all_.y + row * width + column, all_lanes(top + row));
            }
        }
        all_.pad();
        choose_variations();
        choose_parents();
        prefetch_fitness(left, top + height, width, height);
    }

    // Breeds the selected cells, and returns how many of them it lists in `changed`.
    // All get their mother's fitness, which stands for the clones.
    u32 breed(u32* changed) {
        stage();
        vary();
        Program* children = children_;
        const u32* parent_fitness = parent_fitness_;
        u32 *fitness = fitness_, *next = changed;
        for (u64 i = 0, count = all_.count; i < count; ++i) {
            const u32 cell = cells_[i];
            fitness[cell] = parent_fitness[mothers_[i]];
            *next = cell;
            next += splice(i, children[cell]);
        }
        return u32(next - changed);
    }

private:
    static constexpr u32 kWords = kMaxNodes + 1;

    // Cells that need a parent.
    struct Seekers {
        LaneRandom streams[kBatch / kLanes];
        u32 x[kBatch + kLanes], y[kBatch + kLanes];
        u32 count;

        // Spare lanes stand for the grid's first cell, and are ignored.
        void pad() {
            store(x + count, Words{});
            store(y + count, Words{});
        }
        GW_FN Words cells(u32 at, u32 width) const {
            return load<Words>(y + at) * width + load<Words>(x + at);
        }
    };

    void choose_variations() {
        const Generation generation = generation_;
        u32 crossing = 0;
        for (u32 at = 0, count = all_.count; at < count; at += kLanes) {
            const Words cells = all_.cells(at, generation.width), places = counting_from(at);
            LaneRandom& random = all_.streams[at / kLanes] = cell_streams(generation, cells);
            const Words kinds = gw::choose_variations(generation, random);
            store(cells_ + at, cells);
            store(kinds_ + at, kinds);
            const Ints crosses = (kinds == u32(kCrossover)) & (places < count);
            store_chosen(crossing_.x + crossing, load<Words>(all_.x + at), crosses);
            store_chosen(crossing_.y + crossing, load<Words>(all_.y + at), crosses);
            crossing += store_chosen(crossing_places_ + crossing, places, crosses);
        }
        crossing_.count = crossing;
        crossing_.pad();
    }

    void choose_parents() {
        const Program* parents = parents_;
        hold_tournaments(all_, mothers_);
        for (u64 i = 0, count = all_.count; i < count; ++i) __builtin_prefetch(parents + mothers_[i], 0, 2);
        for (u32 at = 0; at < crossing_.count; at += kLanes) {
            LaneRandom& random = crossing_.streams[at / kLanes] =
                cell_streams(generation_, crossing_.cells(at, generation_.width));
            random.skip(all_lanes(1 + tournament_draws(generation_)));
        }
        u32 winners[kBatch];
        hold_tournaments(crossing_, winners);
        std::memcpy(fathers_, mothers_, sizeof fathers_);
        for (u64 i = 0, count = crossing_.count; i < count; ++i) {
            fathers_[crossing_places_[i]] = winners[i];
            __builtin_prefetch(parents + winners[i], 0, 2);
        }
    }

    // The rows that a rectangle's demes are the first to reach.
    void prefetch_fitness(u32 left, u32 top, u32 width, u32 height) const {
        const u32 radius = generation_.deme_radius, right = lesser(left + width + radius, generation_.width);
        for (u32 y = top + radius; y < lesser(top + radius + height, generation_.height); ++y) {
            for (u32 x = left - lesser(left, radius); x < right + 15; x += 16)
                __builtin_prefetch(parent_fitness_ + y * generation_.width + lesser(x, right - 1));
        }
    }

    // One round for all cells at a time. Plain loads read the fitness faster than gather instructions do.
    void hold_tournaments(Seekers& seekers, u32* winners) {
        const Generation generation = generation_;
        const u32 *fitness = parent_fitness_, count = (seekers.count + kLanes - 1) / kLanes * kLanes;
        u32 rivals[4][kBatch], scores[4][kBatch], best[kBatch];
        for (u32 done = 0; done < generation.tournament; done += 4) {  // a draw serves four rounds
            const u32 rounds = lesser(generation.tournament - done, 4u);
            for (u32 at = 0; at < count; at += kLanes) {
                const Demes demes(generation, load<Words>(seekers.x + at), load<Words>(seekers.y + at));
                LaneDigits digits = seekers.streams[at / kLanes].digits();
                for (u32 k = 0; k < 4; ++k) store(rivals[k] + at, demes.draw(digits, generation.width));
            }
            for (u64 i = 0; i < count; ++i) {
                for (u32 k = 0; k < 4; ++k) {
                    u32 score = fitness[rivals[k][i]];
                    conceal(score);
                    scores[k][i] = score;
                }
            }
            for (u32 at = 0; at < count; at += kLanes) {
                Words winner = load<Words>((done ? winners : rivals[0]) + at);
                Words highest = load<Words>((done ? best : scores[0]) + at);
                for (u32 k = done ? 0 : 1; k < rounds; ++k) {
                    const Words score = load<Words>(scores[k] + at);
                    winner = score > highest ? load<Words>(rivals[k] + at) : winner;
                    highest = score > highest ? score : highest;
                }
                store(winners + at, winner);
                store(best + at, highest);
            }
        }
    }

    void stage() {
        const Program* parents = parents_;
        for (u64 i = 0, count = all_.count; i < count; ++i) {
            const Program &from_mother = parents[mothers_[i]], &from_father = parents[fathers_[i]];
            mother_marks_[i] = from_mother.marks();
            father_marks_[i] = from_father.marks();
            copy(from_mother, mother(i));
            copy(from_father, donor(i));
        }
    }

    void vary() {
        const u32 inputs = generation_.inputs, draws = tournament_draws(generation_);
        u32 misfits[kBatch + kLanes], growing[kBatch + kLanes], misfit_count = 0, growing_count = 0;
        for (u32 at = 0, count = all_.count; at < count; at += kLanes) {
            const Words kinds = load<Words>(kinds_ + at), places = counting_from(at);
            LaneRandom random = all_.streams[at / kLanes];
            random.skip(kinds == u32(kCrossover) ? all_lanes(draws) : Words{});
            const Variations varied(kinds, load<Words>(mother_marks_ + at), load<Words>(father_marks_ + at),
                                    inputs, random.digits());
            set_splices(at, varied.splices, varied.marks, varied.value, varied.kept);
            misfit_count += store_chosen(misfits + misfit_count, places, ~varied.fits & (places < count));
            growing_count += store_chosen(growing + growing_count, places,
                                          (kinds == u32(kSubtreeMutation)) & (places < count));
        }
        vary_singly(misfits, misfit_count, 2 + 2 * draws,
                    [&](u32 i, Random& random) { return cross(mother(i), donor(i), random); });
        vary_singly(growing, growing_count, 1 + draws, [&](u32 i, Random& random) {
            const u32 length = mother(i).length(), root = u32(random.below(length));
            const u32 cut = subtree_start(mother(i).shape(), root);
            const u32 room = kMaxNodes - length + (root + 1 - cut);
            grow_at_once(donor(i), highest_bit(room + 1) - 1, inputs, random);
            return Splice{cut, root + 1, 0, donor(i).length()};
        });
    }

    // For a few cells, whose streams have given `draws` numbers so far.
    template <class Vary>
    GW_FN void vary_singly(const u32* places, u32 count, u32 draws, Vary vary) {
        for (u32 k = 0; k < count; ++k) {
            const u32 i = places[k];
            Random random{cell_stream(generation_, cells_[i]).state + draws * kGoldenGamma};
            const Splice splice = vary(i, random);
            set_splices(i, splice, child_marks(splice, mother(i).marks(), donor(i).marks()), 0u, ~0u);
        }
    }

    // For one cell, or a vector of them.
    template <class Plan, class Word>
    GW_FN void set_splices(u32 at, const Plan& plan, Word marks, Word value, Word kept) {
        store(cuts_ + at, plan.cut);
        store(graft_ends_ + at, plan.cut + plan.count);
        store(graft_shifts_ + at, plan.from - plan.cut);
        store(tail_shifts_ + at, plan.resume - plan.cut - plan.count);
        store(lengths_ + at, 2 * count_bits(marks & 0xFFFF) + 1);
        store(marks_ + at, marks);
        store(values_ + at, value);
        store(kept_ + at, kept);
    }

    // Whether the child differs from its mother. Shifted loads reach into the neighbouring staged programs,
    // and those lanes are discarded.
    GW_FN bool splice(u64 i, Program& child) {
        const u32* words = reinterpret_cast<const u32*>(staged_) + (2 * i + 1) * kWords;
        const u32 *graft = words + kWords + graft_shifts_[i], *tail = words + tail_shifts_[i];
        const i32 cut = cuts_[i], graft_end = graft_ends_[i], length = lengths_[i];
        const u32 marks = marks_[i], value = values_[i], kept = kept_[i];
        Words changed{};
        for (u32 at = 0; at < kWords; at += kLanes) {
            const Ints position = Ints(counting_from(at));
            const Words head = load<Words>(words + at);
            Words word = edited(load<Words>(graft + at), all_lanes(value), all_lanes(kept));
            word = position < graft_end ? word : load<Words>(tail + at);
            word = position < cut ? head : word;
            word = position < length ? word : Words{};
            word = position == i32(kMaxNodes) ? all_lanes(marks) : word;
            changed |= word ^ head;
            store(child.words + at, word);
        }
        return any_lane(Ints(changed));
    }

    GW_FN static void copy(const Program& from, Program& to) {
        for (u32 at = 0; at < kWords; at += kLanes) store(to.words + at, load<Ints>(from.words + at));
    }

    Program& mother(u64 i) { return staged_[2 * i + 1]; }
    Program& donor(u64 i) { return staged_[2 * i + 2]; }

    Program staged_[2 * kBatch + 2] = {};  // each child's mother and donor, between two spares
    Seekers all_, crossing_;
    u32 cells_[kBatch], kinds_[kBatch], mothers_[kBatch], fathers_[kBatch];
    u32 mother_marks_[kBatch] = {}, father_marks_[kBatch] = {};
    i32 cuts_[kBatch], graft_ends_[kBatch], graft_shifts_[kBatch], tail_shifts_[kBatch], lengths_[kBatch];
    u32 marks_[kBatch], values_[kBatch], kept_[kBatch];
    u32 crossing_places_[kBatch + kLanes];
    const Generation generation_;
    const Program* parents_;
    const u32* parent_fitness_;
    Program* children_;
    u32* fitness_;
};

}  // namespace gw
