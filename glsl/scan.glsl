// Sums from queries to stored rows, in registers. An invocation takes HELD queries through one segment of the
// rows, and hands each sum to accumulate(), so no queries × rows matrix exists. All lanes read the same row.
// The including kernel declares queryCount, and defines accumulate(). scan_tiles.glsl has the same functions.
#include "metric.glsl"

layout(constant_id = 1) const uint FEATURES = 1;
layout(constant_id = 2) const uint METRIC = 0;
layout(constant_id = 3) const uint HELD = 1;                // queries in an invocation
layout(constant_id = 4) const uint TILE = 0;                // rows at once; 0 if the queries fit in registers
layout(constant_id = 5) const uint QUADS_PER_ITERATION = 1; // keeps a loop over very many features short
const uint QUADS = (FEATURES + 3) / 4;

layout(binding = 0) readonly buffer Queries { vec4 queries[]; };
layout(binding = 1) readonly buffer Rows { vec4 rows[]; };

// index counts the invocation's rows. Past the last of them, present is false.
void accumulate(uint held, uint index, float sum, bool present);

uint queryGroups() { return (queryCount + HELD * LANES - 1) / (HELD * LANES); }
uint segmentOfGroup() { return GROUP / queryGroups(); }

// A spare lane repeats the last query, and keeps nothing.
uint placeOf(uint held) { return (GROUP % queryGroups() * HELD + held) * LANES + LANE; }
uint queryOf(uint held) { return min(placeOf(held), queryCount - 1); }

const uint NARROW = TILE == 0 ? QUADS : 1, WIDE = TILE == 0 ? 1 : TILE;

void scanNarrow(uint first, uint stride, uint count) {
    vec4 x[HELD * NARROW];
    UNROLLED(h, HELD) UNROLLED(q, NARROW) x[h * NARROW + q] = queries[queryOf(h) * QUADS + q];
    for (uint i = 0; i < count; i++) {
        vec4 w[NARROW]; // loads first, as in art_classify
        UNROLLED(q, NARROW) w[q] = rows[(first + i * stride) * QUADS + q];
        UNROLLED(h, HELD) {
            float sum = 0;
            UNROLLED(q, NARROW) UNROLLED(c, 4) {
                if (4 * q + c < FEATURES) sum = addTerm(METRIC, sum, x[h * NARROW + q][c], w[q][c]);
            }
            accumulate(h, i, sum, true);
        }
    }
}

void scanWide(uint first, uint stride, uint count) {
    for (uint i = 0; i < count; i += WIDE) {
        float sums[HELD * WIDE];
        UNROLLED(j, HELD * WIDE) sums[j] = 0;
        for (uint iteration = 0; iteration < QUADS; iteration += QUADS_PER_ITERATION) UNROLLED(slot, QUADS_PER_ITERATION) {
            uint q = iteration + slot;
            if (QUADS_PER_ITERATION > 1 && q >= QUADS) continue;
            vec4 x[HELD], w[WIDE];
            UNROLLED(h, HELD) x[h] = queries[queryOf(h) * QUADS + q];
            UNROLLED(t, WIDE) w[t] = rows[(first + min(i + t, count - 1) * stride) * QUADS + q];
            UNROLLED(h, HELD) UNROLLED(t, WIDE) UNROLLED(c, 4) sums[h * WIDE + t] = addTerm(METRIC, sums[h * WIDE + t], x[h][c], w[t][c]);
        }
        UNROLLED(t, WIDE) UNROLLED(h, HELD) accumulate(h, i + t, sums[h * WIDE + t], i + t < count);
    }
}

// Reads count rows, stride apart.
void scan(uint first, uint stride, uint count) {
    if (placeOf(0) >= queryCount) count = 0; // a lane with no query skips the loop
    if (TILE == 0) scanNarrow(first, stride, count);
    else scanWide(first, stride, count);
}
