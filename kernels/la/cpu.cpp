// A matrix product that never stores its result: each tile is tested against the bars while it is
// still in registers. The blocking is Goto's: lines stay in the L2 cache while panels stream past.
#include <algorithm>
#include <vector>

#if defined(__FMA__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "common/parallel.h"
#include "common/simd.h"
#include "la/triplets.h"

namespace gw::la {
namespace {

// A tile is kTileLines x 2 vectors of sums: 24 of AVX-512's 32 registers, or 12 of the others' 16.
constexpr int kTileLines = kLanes == 16 ? 12 : 6;
constexpr int kPanelRows = 2 * kLanes;
constexpr i64 kBlockBytes = 192 << 10, kMinBlockTiles = 4, kMaxBlockLines = 384;
constexpr i64 kTaskRows = 8192;  // so that a few long lines still occupy every thread
constexpr i64 kCacheLineFloats = 16;

using gw::broadcast;

GW_FN Floats multiply_add(Floats a, Floats b, Floats sum) {
#if defined(__AVX512F__) && GW_LANES == 16
    return _mm512_fmadd_ps(a, b, sum);
#elif defined(__FMA__) && GW_LANES == 8
    return _mm256_fmadd_ps(a, b, sum);
#elif defined(__aarch64__) && GW_LANES == 4
    return vfmaq_f32(sum, a, b);
#else
    return a * b + sum;
#endif
}

// A cell of the matrix holds one sample, or two that are small whole numbers, which multiply twice as fast.
struct Twins {
    i16 left, right;
};

GW_FN Twins operator*(Twins a, Twins b) { return {i16(a.left * b.left), i16(a.right * b.right)}; }

GW_FN Ints broadcast(Twins cell) { return Ints{} + load<i32>(&cell); }

#if defined(__AVX512BW__) && GW_LANES == 16
#define GW_TWINS 1
GW_FN Ints multiply_add(Ints a, Ints b, Ints sum) {
    return sum + Ints(_mm512_madd_epi16(__m512i(a), __m512i(b)));
}
#elif defined(__AVX2__) && GW_LANES == 8
#define GW_TWINS 1
GW_FN Ints multiply_add(Ints a, Ints b, Ints sum) {
    return sum + Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}
#else
#define GW_TWINS 0
#endif

GW_FN bool any(Ints mask) {
#if defined(__FMA__) && GW_LANES == 8
    return _mm256_movemask_ps(Floats(mask));
#else
    return sum_lanes(mask);
#endif
}

// One thread's best hits. The bars rise each time that a list is cut back to `keep`.
struct alignas(64) Selection {
    Hit bars[kEnds];
    size_t keep;
    std::vector<Hit> hits[kEnds];

    Selection(const Hit* first, i64 most) : bars{first[kHigh], first[kLow]}, keep(most) {}

    void add(int end, const Hit& hit) {
        hits[end].push_back(hit);
        if (hits[end].size() >= 2 * keep) cut(end);
    }

    void cut(int end) {
        std::vector<Hit>& list = hits[end];
        if (list.size() <= keep) return;
        const auto order = [](const Hit& a, const Hit& b) { return beats(a, b); };
        std::nth_element(list.begin(), list.begin() + (keep - 1), list.end(), order);
        list.resize(keep);
        bars[end] = list.back();
    }
};

struct Span {
    i64 begin, end;
};

Span span_of(const Line* lines, i64 count) {
    Span span{lines[0].begin, lines[0].end};
    for (i64 i = 1; i < count; ++i) {
        span = {lesser<i64>(span.begin, lines[i].begin), greater<i64>(span.end, lines[i].end)};
    }
    return span;
}

// The products first * second of one tile's lines, sample by sample; zeros for absent lines.
template <class Cell>
void pack_tile(const Cell* scores, i64 samples, const Line* lines, i64 count, Cell* products) {
    if (count < kTileLines) std::fill_n(products, samples * kTileLines, Cell{});
    for (i64 i = 0; i < count; ++i) {
        const Cell *first = scores + lines[i].first * samples, *second = scores + lines[i].second * samples;
        for (i64 s = 0; s < samples; ++s) products[s * kTileLines + i] = first[s] * second[s];
    }
}

// Fills `tile`, and returns true, only if a score reaches a bar. Few do.
template <class Cell>
GW_FN bool score_tile(const Cell* products, const Cell* panel, i64 samples, const Hit* bars, float* tile) {
    using Vector = decltype(broadcast(Cell{}));
    const auto floats = [](Vector sum) { return __builtin_convertvector(sum, Floats); };
    Vector sums[2 * kTileLines] = {};
#pragma GCC unroll 4
    for (i64 s = 0; s < samples; ++s, products += kTileLines, panel += kPanelRows) {
        const Vector left = load<Vector>(panel), right = load<Vector>(panel + kLanes);
#pragma GCC unroll 12
        for (int i = 0; i < kTileLines; ++i) {
            const Vector product = broadcast(products[i]);
            sums[2 * i] = multiply_add(product, left, sums[2 * i]);
            sums[2 * i + 1] = multiply_add(product, right, sums[2 * i + 1]);
        }
    }
    Vector most = sums[0], least = sums[0];
#pragma GCC unroll 24
    for (int i = 1; i < 2 * kTileLines; ++i) {
        most = most > sums[i] ? most : sums[i];
        least = least < sums[i] ? least : sums[i];
    }
    if (!any((floats(most) >= bars[kHigh].strength) | (floats(least) <= -bars[kLow].strength))) return false;
#pragma GCC unroll 24
    for (int i = 0; i < 2 * kTileLines; ++i) store(tile + i * kLanes, floats(sums[i]));
    return true;
}

__attribute__((noinline)) void offer_tile(const float* tile, const Line* lines, i64 count, i64 first_row,
                                          Selection& selection) {
    const auto keep = [&](int end, const Hit& hit) { selection.add(end, hit); };
    for (i64 i = 0; i < count; ++i) {
        for (int column = 0; column < kPanelRows; ++column) {
            const float score = tile[i * kPanelRows + column];
            if (score < selection.bars[kHigh].strength && -score < selection.bars[kLow].strength) continue;
            offer(score, lines[i], i32(first_row + column), selection.bars, keep);
        }
    }
}

// Scores a block of lines against the third rows in `rows`.
template <class Cell>
void scan_block(const Cell* scores, const Cell* panels, i64 samples, const Line* lines, i64 count, Span rows,
                Cell* products, Selection& selection) {
    const i64 tiles = (count + kTileLines - 1) / kTileLines, tile_floats = samples * kTileLines;
    const auto lines_in = [&](i64 t) { return lesser<i64>(kTileLines, count - t * kTileLines); };
    Span spans[kMaxBlockLines / kTileLines];
    for (i64 t = 0; t < tiles; ++t) {
        spans[t] = span_of(lines + t * kTileLines, lines_in(t));
        pack_tile(scores, samples, lines + t * kTileLines, lines_in(t), products + t * tile_floats);
    }
    const i64 panel_floats = samples * kPanelRows, share = (panel_floats + tiles - 1) / tiles;
    for (i64 row = rows.begin / kPanelRows * kPanelRows; row < rows.end; row += kPanelRows) {
        const Cell* panel = panels + row * samples;
        const i64 ahead = row + kPanelRows < rows.end ? panel_floats : 0;
        for (i64 t = 0; t < tiles; ++t) {
            // Each tile fetches its share of the next panel.
            for (i64 at = t * share; at < lesser((t + 1) * share, ahead); at += kCacheLineFloats) {
                __builtin_prefetch(panel + panel_floats + at, 0, 2);
            }
            if (row >= spans[t].end || row + kPanelRows <= spans[t].begin) continue;
            float tile[kTileLines * kPanelRows];
            if (score_tile(products + t * tile_floats, panel, samples, selection.bars, tile)) {
                offer_tile(tile, lines + t * kTileLines, lines_in(t), row, selection);
            }
        }
    }
}

// scores: rows x samples. panels: the same values as [panel][sample][row in panel], padded with zeros.
// Writes the best `keep` hits beyond each bar to found[end * keep ...], unsorted, and their numbers to
// counts.
template <class Cell>
void scan(const Cell* scores, const Cell* panels, i64 samples, const Line* lines, i64 count, const Hit* bars,
          i64 keep, i64 threads, Hit* found, i64* counts) {
    const i64 fitting_tiles = kBlockBytes / (samples * kTileLines * i64(sizeof(Cell)));
    const i64 block_lines = lesser(greater(fitting_tiles, kMinBlockTiles) * kTileLines, kMaxBlockLines);
    const i64 blocks = (count + block_lines - 1) / block_lines;
    const Span all = span_of(lines, count);
    const i64 first_stretch = all.begin / kTaskRows;
    const i64 stretches = (all.end + kTaskRows - 1) / kTaskRows - first_stretch;

    std::vector<Selection> selections(threads, Selection(bars, keep));
    std::vector<Cell> products(threads * block_lines * samples);
    parallel_for(blocks * stretches, threads, [&](i64 task, i64 worker) {
        const i64 start = task % blocks * block_lines, size = lesser(block_lines, count - start);
        const i64 from = (first_stretch + task / blocks) * kTaskRows;
        const Span span = span_of(lines + start, size);
        const Span rows{greater(span.begin, from), lesser(span.end, from + kTaskRows)};
        if (rows.begin >= rows.end) return;
        scan_block(scores, panels, samples, lines + start, size, rows,
                   products.data() + worker * block_lines * samples, selections[worker]);
    });

    Selection& best = selections[0];
    for (int end = 0; end < kEnds; ++end) {
        for (i64 worker = 1; worker < threads; ++worker) {
            for (const Hit& hit : selections[worker].hits[end]) best.add(end, hit);
        }
        best.cut(end);
        std::copy(best.hits[end].begin(), best.hits[end].end(), found + end * keep);
        counts[end] = i64(best.hits[end].size());
    }
}

}  // namespace

GW_EXPORT i64 panel_rows() { return kPanelRows; }
GW_EXPORT i64 takes_twins() { return GW_TWINS; }

GW_EXPORT void scan_lines(const float* scores, const float* panels, i64 samples, const Line* lines, i64 count,
                          const Hit* bars, i64 keep, i64 threads, Hit* found, i64* counts) {
    scan(scores, panels, samples, lines, count, bars, keep, threads, found, counts);
}

#if GW_TWINS
GW_EXPORT void scan_twins(const Twins* scores, const Twins* panels, i64 cells, const Line* lines, i64 count,
                          const Hit* bars, i64 keep, i64 threads, Hit* found, i64* counts) {
    scan(scores, panels, cells, lines, count, bars, keep, threads, found, counts);
}
#endif

}  // namespace gw::la
