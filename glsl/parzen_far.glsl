// A scan for a query that is far from every row, and is followed by its nearest row. It hands addExcess(), which the
// including kernel defines, what each row's squared distance exceeds that one's by.
void addExcess(uint row, float excess, bool present);

void scanFar(uint from, uint to) {
    uint at = 2 * QUADS * placeOf(0);
    for (uint row = from; row < to; row += WIDE) {
        vec2 sums[WIDE]; // the excess, and the squared distance
        UNROLLED(t, WIDE) sums[t] = vec2(0);
        for (uint iteration = 0; iteration < QUADS; iteration += QUADS_PER_ITERATION) UNROLLED(slot, QUADS_PER_ITERATION) {
            uint q = iteration + slot;
            if (QUADS_PER_ITERATION > 1 && q >= QUADS) continue;
            vec4 x = queries[at + q], nearest = queries[at + QUADS + q];
            UNROLLED(t, WIDE) {
                vec4 w = rows[min(row + t, to - 1) * QUADS + q];
                sums[t] += vec2(total(excessTerms(x, w, nearest)), dot(x - w, x - w));
            }
        }
        UNROLLED(t, WIDE) addExcess(min(row + t, to - 1), max(0, sums[t].x), counts(sums[t].y, row + t < to, leaveOut));
    }
}
