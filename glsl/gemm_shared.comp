#version 450
// For GPUs. A workgroup passes slabs of A and B through shared memory, and loads the next while it multiplies.
// There is room for two slabs, so one barrier for each is enough. An invocation sums blocks of 4 × 4 results.
// A line is a row of A or a column of B, and a step is a place along k. In C and in extra, columns adjoin.
#include "gemm.glsl"

layout(constant_id = 3) const uint ROW_QUADS = 1; // of an invocation
layout(constant_id = 4) const uint COL_QUADS = 1;
layout(constant_id = 5) const uint STEPS = 8;  // in a slab
layout(constant_id = 6) const uint ACROSS = 1; // lanes side by side
// Along k: an operand's steps adjoin in memory, and not its lines. Wide: each of its quads starts at a multiple of 16 bytes.
layout(constant_id = 7) const bool A_ALONG_K = false;
layout(constant_id = 8) const bool A_WIDE = false;
layout(constant_id = 9) const bool B_ALONG_K = false;
layout(constant_id = 10) const bool B_WIDE = false;
layout(constant_id = 11) const bool C_WIDE = false; // and extra
layout(constant_id = 12) const bool ONES_ROW = false;

layout(binding = 0) readonly buffer LeftQuads { vec4 leftQuads[]; };
layout(binding = 1) readonly buffer RightQuads { vec4 rightQuads[]; };
layout(binding = 2) readonly buffer ExtraQuads { vec4 extraQuads[]; };
layout(binding = 3) buffer ResultQuads { vec4 resultQuads[]; };

const uint DOWN = LANES / ACROSS;
const uint A_QUADS = ROW_QUADS * DOWN, B_QUADS = COL_QUADS * ACROSS; // of lines
const uint A_LOADS = (A_QUADS * STEPS + LANES - 1) / LANES, B_LOADS = (B_QUADS * STEPS + LANES - 1) / LANES;

// A slab is [step][quad of lines]. Along k, each block of 4 × 4 stays transposed, as it was loaded, so every
// access is to a whole quad. The odd pitch puts the steps in different banks.
const uint A_PITCH = A_QUADS + 1, B_PITCH = B_QUADS + 1;
shared vec4 aSlabs[2 * STEPS * A_PITCH];
shared vec4 bSlabs[2 * STEPS * B_PITCH];

// A quad that a lane moves: its place in a slab, and its first line and step there.
struct Slot { uint place, line, step; bool used; };

// Neighbouring lanes take what is close in memory.
Slot slot(uint load, uint quads, bool alongK) {
    uint i = load * LANES + LANE, quad = alongK ? i / STEPS : i % quads, step = alongK ? i % STEPS : i / quads, turn = alongK ? step % 4 : 0;
    return Slot(step * (quads + 1) + quad, 4 * quad + turn, step - turn, (load + 1) * LANES <= quads * STEPS || i < quads * STEPS);
}

// A load past an edge stays within the matrix. Lines past it give results that are never stored, and steps past it become zeros.
#define LOAD(values, quads, WIDE, index, last) \
    (WIDE ? quads[min(index, last) / 4] : vec4(values[min(index, last)], values[min(index + 1, last)], values[min(index + 2, last)], values[min(index + 3, last)]))

bvec4 within(uint first, bool adjoin, uint count) { return lessThan(first + (adjoin ? uvec4(0, 1, 2, 3) : uvec4(0)), uvec4(count)); }

uint aAt[A_LOADS], bAt[B_LOADS], aLast, bLast;
vec4 aNext[A_LOADS], bNext[B_LOADS];

void loadSlab(uint step) {
    UNROLLED(i, A_LOADS) aNext[i] = LOAD(left, leftQuads, A_WIDE, aAt[i] + step * (A_ALONG_K ? 1 : a.col), aLast);
    UNROLLED(i, B_LOADS) bNext[i] = LOAD(right, rightQuads, B_WIDE, bAt[i] + step * (B_ALONG_K ? 1 : b.row), bLast);
}

void storeSlab(Tile t, uint base, uint steps) {
    if (ONES_ROW && t.row + 4 * A_QUADS > storedRows) UNROLLED(i, A_LOADS) {
        aNext[i] = mix(vec4(1), aNext[i], within(t.row + slot(i, A_QUADS, A_ALONG_K).line, !A_ALONG_K, storedRows));
    }
    [[dont_flatten]] if (steps < STEPS) {
        UNROLLED(i, A_LOADS) aNext[i] = mix(vec4(0), aNext[i], within(slot(i, A_QUADS, A_ALONG_K).step, A_ALONG_K, steps));
        UNROLLED(i, B_LOADS) bNext[i] = mix(vec4(0), bNext[i], within(slot(i, B_QUADS, B_ALONG_K).step, B_ALONG_K, steps));
    }
    UNROLLED(i, A_LOADS) {
        Slot s = slot(i, A_QUADS, A_ALONG_K);
        if (s.used) aSlabs[base * A_PITCH + s.place] = aNext[i];
    }
    UNROLLED(i, B_LOADS) {
        Slot s = slot(i, B_QUADS, B_ALONG_K);
        if (s.used) bSlabs[base * B_PITCH + s.place] = bNext[i];
    }
}

vec4 sums[4 * ROW_QUADS * COL_QUADS];

// Adds the products of four steps. A lane's quads are at constant distances from its first, which spares computing addresses.
void multiplyBlocks(uint first, uint aFirst, uint bFirst) {
    mat4 w[COL_QUADS]; // by step
    UNROLLED(j, COL_QUADS) {
        UNROLLED(s, 4) w[j][s] = bSlabs[bFirst + ((first + s) * B_PITCH + j * ACROSS)];
        if (B_ALONG_K) w[j] = transpose(w[j]);
    }
    UNROLLED(q, 4) UNROLLED(i, ROW_QUADS) {
        vec4 x = aSlabs[aFirst + ((first + q) * A_PITCH + i * DOWN)];
        UNROLLED(e, 4) UNROLLED(j, COL_QUADS) {
            uint sum = (4 * i + (A_ALONG_K ? q : e)) * COL_QUADS + j;
            sums[sum] = fma(vec4(x[e]), w[j][A_ALONG_K ? e : q], sums[sum]);
        }
    }
}

void storeQuad(uint matrix, uint row, uint col, vec4 sum) {
    if (!C_WIDE) {
        UNROLLED(e, 4) storeResult(matrix, row, col + e, sum[e]);
    } else if (row < m && col < n) {
        uint place = at(c, matrix, row, col) / 4;
        vec4 other = EPILOGUE == PLAIN_SUM ? vec4(0) : EPILOGUE == ACCUMULATE ? resultQuads[place] : extraQuads[at(extra, matrix, row, col) / 4];
        UNROLLED(e, 4) sum[e] = finish(sum[e], other[e]);
        resultQuads[place] = sum;
    }
}

void main() {
    Tile t = findTile(4 * A_QUADS, 4 * B_QUADS);
    // 32 neighbouring lanes cover a compact patch, and so read few different quads.
    const uint PATCH = min(8, ACROSS);
    uint across = LANE / 32 % (ACROSS / PATCH) * PATCH + LANE % PATCH;
    uint down = LANE / 32 / (ACROSS / PATCH) * (32 / PATCH) + LANE % 32 / PATCH;
    UNROLLED(i, A_LOADS) {
        Slot s = slot(i, A_QUADS, A_ALONG_K);
        aAt[i] = at(a, t.batch, t.row + s.line, s.step);
    }
    UNROLLED(i, B_LOADS) {
        Slot s = slot(i, B_QUADS, B_ALONG_K);
        bAt[i] = at(b, t.batch, s.step, t.col + s.line);
    }
    aLast = at(a, t.batch, storedRows - 1, k - 1);
    bLast = at(b, t.batch, k - 1, n - 1);
    UNROLLED(i, 4 * ROW_QUADS * COL_QUADS) sums[i] = vec4(0);

    loadSlab(t.from);
    for (uint first = t.from, base = 0; first < t.to; first += STEPS, base = STEPS - base) {
        storeSlab(t, base, t.to - first);
        barrier();
        loadSlab(first + STEPS);
        UNROLLED(block, STEPS / 4) multiplyBlocks(4 * block, base * A_PITCH + down, base * B_PITCH + across);
    }
    UNROLLED(i, 4 * ROW_QUADS) UNROLLED(j, COL_QUADS) {
        storeQuad(t.matrix, t.row + 4 * (i / 4 * DOWN + down) + i % 4, t.col + 4 * (j * ACROSS + across), sums[i * COL_QUADS + j]);
    }
}
