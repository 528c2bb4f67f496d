// The functions of scan.glsl, shaped as a matrix product. A workgroup of 128 lanes takes 16·HELD queries through a segment,
// 64 rows at a time, and each lane has HELD × 8 sums. Slabs of two quads pass through shared memory, with one barrier
// each, while the next is loaded. There are at least three quads.
// The including kernel declares queryCount, quads and METRIC. If it defines PRODUCT, and that is true, the sum is
// normGain·(|x|² + |w|²) − 2x·w, about centre[]: half the arithmetic.
#include "metric.glsl"

layout(binding = 0) readonly buffer Queries { vec4 queries[]; };
layout(binding = 1) readonly buffer Rows { vec4 rows[]; };

layout(constant_id = 1) const uint HELD = 8; // or 4

const uint DOWN = 16, ACROSS = 8, TILE_QUERIES = HELD * DOWN, TILE_ROWS = 8 * ACROSS;
const uint LINES = TILE_QUERIES + TILE_ROWS; // a slab has the queries, and then the rows
const uint PITCH = LINES + 4;                // spreads a line's two quads over the banks

shared vec4 slabs[4 * PITCH]; // at least four quads for each lane

void accumulate(uint held, uint index, float sum, bool present);

uint queryGroups() { return (queryCount + TILE_QUERIES - 1) / TILE_QUERIES; }
uint segmentOfGroup() { return GROUP / queryGroups(); }
uint firstQuery() { return GROUP % queryGroups() * TILE_QUERIES; }
uint placeOf(uint held) { return firstQuery() + held * DOWN + LANE / ACROSS; }

#ifdef PRODUCT
shared float halfNorms[2 * LINES]; // of each line's even and odd quads
float normOf(uint line) { return halfNorms[2 * line] + halfNorms[2 * line + 1]; }
#endif

// A lane loads one quad of one or two queries, and of one row.
const uint LOADS = LINES / 64;
vec4 loaded[LOADS], origin;

void load(uint slab, uint row) {
    uint q = min(2 * slab + LANE % 2, quads - 1);
    UNROLLED(n, LOADS - 1) loaded[n] = queries[min(firstQuery() + 64 * n + LANE / 2, queryCount - 1) * quads + q];
    loaded[LOADS - 1] = rows[row * quads + q];
#ifdef PRODUCT
    if (PRODUCT) origin = centre[q];
#endif
}

// A lane's rows are every ACROSS-th of the segment's.
void scan(uint first, uint stride, uint count) {
    uint slabCount = (quads + 1) / 2, base = 0;
    if (count > 0) load(0, first + min(LANE / 2, count - 1) * stride);
    for (uint done = 0; done < count; done += TILE_ROWS) {
        float sums[HELD * 8], norms[LOADS];
        UNROLLED(n, LOADS) norms[n] = 0;
        UNROLLED(i, HELD * 8) sums[i] = 0;
        for (uint slab = 0; slab < slabCount; slab++, base = 2 * PITCH - base) {
            bool last = slab + 1 == slabCount;
            UNROLLED(n, LOADS) {
                vec4 v = loaded[n];
#ifdef PRODUCT
                if (PRODUCT) v = opaque(v - origin);
#endif
                if (2 * slab + LANE % 2 >= quads) v = vec4(0);
                slabs[base + LANE % 2 * PITCH + 64 * n + LANE / 2] = v;
#ifdef PRODUCT
                UNROLLED(c, 4) norms[n] = fma(v[c], v[c], norms[n]);
                if (PRODUCT && last) halfNorms[128 * n + LANE] = norms[n];
#endif
            }
            barrier();
            load(last ? 0 : slab + 1, first + min(done + (last ? TILE_ROWS : 0) + LANE / 2, count - 1) * stride);
            [[dont_unroll]] for (uint at = base; at < base + 2 * PITCH; at += PITCH) {
                vec4 x[HELD];
                UNROLLED(h, HELD) x[h] = slabs[at + h * DOWN + LANE / ACROSS];
                UNROLLED(t, 8) {
                    vec4 w = slabs[at + TILE_QUERIES + t * ACROSS + LANE % ACROSS];
                    UNROLLED(c, 4) UNROLLED(h, HELD) {
#ifdef PRODUCT
                        if (PRODUCT) sums[8 * h + t] = fma(x[h][c], w[c], sums[8 * h + t]);
                        else
#endif
                        sums[8 * h + t] = addTerm(METRIC, sums[8 * h + t], x[h][c], w[c]);
                    }
                }
            }
        }
#ifdef PRODUCT
        if (PRODUCT) {
            float rowNorms[8];
            UNROLLED(t, 8) rowNorms[t] = normGain * normOf(TILE_QUERIES + t * ACROSS + LANE % ACROSS);
            UNROLLED(h, HELD) {
                float norm = normGain * normOf(h * DOWN + LANE / ACROSS);
                UNROLLED(t, 8) sums[8 * h + t] = fma(-2, sums[8 * h + t], norm + rowNorms[t]);
            }
        }
#endif
        UNROLLED(t, 8) UNROLLED(h, HELD) accumulate(h, done / ACROSS + t, sums[8 * h + t], done + t * ACROSS + LANE % ACROSS < count);
    }
}
