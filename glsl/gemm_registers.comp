#version 450
// For software devices: no barrier and no shared memory. An invocation sums ROWS × COLS results.
// All lanes read the same value of A, which costs one load, and neighbouring values of B.
#include "gemm.glsl"

layout(constant_id = 3) const uint ROWS = 1;
layout(constant_id = 4) const uint COLS = 1;

void main() {
    Tile t = findTile(ROWS, COLS * LANES);
    float sums[ROWS * COLS];
    UNROLLED(i, ROWS * COLS) sums[i] = 0;
    for (uint step = t.from; step < t.to; step++) {
        float x[ROWS], w[COLS];
        UNROLLED(j, COLS) w[j] = right[at(b, t.batch, step, min(t.col + j * LANES + LANE, n - 1))];
        UNROLLED(i, ROWS) {
            float value = left[at(a, t.batch, min(t.row + i, storedRows - 1), step)];
            x[i] = t.row + i < storedRows ? value : 1;
        }
        UNROLLED(i, ROWS) UNROLLED(j, COLS) sums[i * COLS + j] = fma(x[i], w[j], sums[i * COLS + j]);
    }
    // A loop over a copy: unrolled stores take seconds to compile, and a varying index would move the sums to memory.
    float copies[ROWS * COLS];
    UNROLLED(i, ROWS * COLS) copies[i] = sums[i];
    for (uint i = 0; i < min(ROWS, m - t.row); i++) {
        UNROLLED(j, COLS) storeResult(t.matrix, t.row + i, t.col + j * LANES + LANE, copies[i * COLS + j]);
    }
}
