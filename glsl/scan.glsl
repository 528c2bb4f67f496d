// Squared distances from queries to stored rows. An invocation takes HELD queries through one segment of the
// rows, and hands each distance to accumulate(), so no queries × rows matrix exists. All lanes read the same row.
// The including kernel declares queryCount, and defines accumulate().
layout(constant_id = 1) const uint QUADS = 1;          // in a query or a row
layout(constant_id = 2) const uint HELD = 1;           // queries in an invocation
layout(constant_id = 3) const uint TILE = 0;           // rows at once; 0 if the queries fit in registers
layout(constant_id = 4) const uint QUADS_PER_ITERATION = 1; // keeps a loop over very many features short

layout(binding = 0) readonly buffer Queries { vec4 queries[]; };
layout(binding = 1) readonly buffer Rows { vec4 rows[]; };

void accumulate(uint held, uint row, float squared);

uint queryGroups() { return (queryCount + HELD * LANES - 1) / (HELD * LANES); }

uint segmentOfGroup() { return GROUP / queryGroups(); }

// A spare lane repeats the last query, and keeps nothing.
uint placeOf(uint held) { return (GROUP % queryGroups() * HELD + held) * LANES + LANE; }
uint queryOf(uint held) { return min(placeOf(held), queryCount - 1); }

float addSquares(float sum, vec4 d) { return fma(d.w, d.w, fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, sum)))); }

const uint NARROW = TILE == 0 ? QUADS : 1, WIDE = TILE == 0 ? 1 : TILE;

void scanNarrow(uint from, uint to) {
    vec4 x[HELD * NARROW];
    UNROLLED(h, HELD) UNROLLED(q, NARROW) x[h * NARROW + q] = queries[queryOf(h) * QUADS + q];
    for (uint row = from; row < to; row++) {
        vec4 w[NARROW]; // loads first, as in art_classify
        UNROLLED(q, NARROW) w[q] = rows[row * QUADS + q];
        UNROLLED(h, HELD) {
            float sum = 0;
            UNROLLED(q, NARROW) sum = addSquares(sum, x[h * NARROW + q] - w[q]);
            accumulate(h, row, sum);
        }
    }
}

void scanWide(uint from, uint to) {
    for (uint row = from; row < to; row += WIDE) {
        float sums[HELD * WIDE];
        UNROLLED(i, HELD * WIDE) sums[i] = 0;
        for (uint iteration = 0; iteration < QUADS; iteration += QUADS_PER_ITERATION) UNROLLED(slot, QUADS_PER_ITERATION) {
            uint q = iteration + slot;
            if (QUADS_PER_ITERATION > 1 && q >= QUADS) continue;
            vec4 x[HELD], w[WIDE];
            UNROLLED(h, HELD) x[h] = queries[queryOf(h) * QUADS + q];
            UNROLLED(t, WIDE) w[t] = rows[min(row + t, to - 1) * QUADS + q];
            UNROLLED(h, HELD) UNROLLED(t, WIDE) sums[h * WIDE + t] = addSquares(sums[h * WIDE + t], x[h] - w[t]);
        }
        UNROLLED(t, WIDE) UNROLLED(h, HELD) {
            if (row + t < to) accumulate(h, row + t, sums[h * WIDE + t]);
        }
    }
}

void scan(uint from, uint to) {
    if (placeOf(0) >= queryCount) to = from; // a lane with no query skips the loop
    if (TILE == 0) scanNarrow(from, to);
    else scanWide(from, to);
}
