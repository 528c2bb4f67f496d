#version 450
// For GPUs. A workgroup passes panels of A and B through shared memory, and fetches the next while it
// multiplies. An invocation sums blocks of 4 × 4 results, spread so that lanes read neighbouring quads.
#include "gemm.glsl"

layout(constant_id = 3) const uint ROW_QUADS = 1; // of an invocation
layout(constant_id = 4) const uint COL_QUADS = 1;
layout(constant_id = 5) const uint STEPS = 8;  // of k in a panel
layout(constant_id = 6) const uint ACROSS = 1; // lanes side by side
const uint DOWN = LANES / ACROSS;
const uint ROWS = 4 * ROW_QUADS * DOWN, COLS = 4 * COL_QUADS * ACROSS;
const uint A_SHARE = ROWS * STEPS / LANES, B_SHARE = COLS * STEPS / LANES;

// One quad of padding in each step avoids bank conflicts.
const uint A_PITCH = ROWS / 4 + 1, B_PITCH = COLS / 4 + 1;
shared vec4 aPanel[STEPS * A_PITCH];
shared vec4 bPanel[STEPS * B_PITCH];

vec4 aNext[(A_SHARE + 3) / 4], bNext[(B_SHARE + 3) / 4];

// A lane's quad of a panel, as (quad, step). Neighbouring lanes take what is close in memory.
uvec2 slot(uint i, uint quads, bool stepsAdjoin) {
    uint index = i * LANES + LANE;
    return stepsAdjoin ? uvec2(index / STEPS, index % STEPS) : uvec2(index % quads, index / quads);
}

bool inPanel(uint i, uint quads) { return i * LANES + LANE < quads * STEPS; }

void fetchPanels(Tile t, uint first) {
    UNROLLED(i, (A_SHARE + 3) / 4) UNROLLED(e, 4) {
        uvec2 s = slot(i, ROWS / 4, a.col == 1);
        uint row = t.row + 4 * s.x + e, step = first + s.y;
        aNext[i][e] = step >= t.to ? 0 : row >= storedRows ? 1 : left[at(a, t.batch, row, step)];
    }
    UNROLLED(i, (B_SHARE + 3) / 4) UNROLLED(e, 4) {
        uvec2 s = slot(i, COLS / 4, b.row == 1);
        uint col = t.col + 4 * s.x + e, step = first + s.y;
        bNext[i][e] = step >= t.to || col >= n ? 0 : right[at(b, t.batch, step, col)];
    }
}

void storePanels() {
    UNROLLED(i, (A_SHARE + 3) / 4) {
        uvec2 s = slot(i, ROWS / 4, a.col == 1);
        if (inPanel(i, ROWS / 4)) aPanel[s.y * A_PITCH + s.x] = aNext[i];
    }
    UNROLLED(i, (B_SHARE + 3) / 4) {
        uvec2 s = slot(i, COLS / 4, b.row == 1);
        if (inPanel(i, COLS / 4)) bPanel[s.y * B_PITCH + s.x] = bNext[i];
    }
}

void main() {
    Tile t = findTile(ROWS, COLS);
    uint down = LANE / ACROSS, across = LANE % ACROSS;
    vec4 sums[4 * ROW_QUADS * COL_QUADS];
    UNROLLED(i, 4 * ROW_QUADS * COL_QUADS) sums[i] = vec4(0);
    fetchPanels(t, t.from);
    for (uint first = t.from; first < t.to; first += STEPS) {
        storePanels();
        barrier();
        fetchPanels(t, first + STEPS);
        UNROLLED(s, STEPS) {
            vec4 x[ROW_QUADS], w[COL_QUADS];
            UNROLLED(i, ROW_QUADS) x[i] = aPanel[s * A_PITCH + i * DOWN + down];
            UNROLLED(j, COL_QUADS) w[j] = bPanel[s * B_PITCH + j * ACROSS + across];
            UNROLLED(i, 4 * ROW_QUADS) UNROLLED(j, COL_QUADS) sums[i * COL_QUADS + j] += x[i / 4][i % 4] * w[j];
        }
        barrier();
    }
    UNROLLED(i, 4 * ROW_QUADS) UNROLLED(j, COL_QUADS) UNROLLED(e, 4) {
        storeResult(t.matrix, t.row + 4 * (i / 4 * DOWN + down) + i % 4, t.col + 4 * (j * ACROSS + across) + e, sums[i * COL_QUADS + j][e]);
    }
}
