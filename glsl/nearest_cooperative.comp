#version 450
// As nearest_tiles, on cooperative matrices, from what nearest_halves wrote. A workgroup of 128 lanes takes 128 queries
// through a segment, 64 rows at a time. A subgroup multiplies its own lanes' queries, and passes the sums through
// shared memory, since no lane knows which of a matrix's values it holds. Each lane then lists one query's ACROSS blocks.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#include "stream.glsl"
#include "nearest_lists.glsl"

layout(constant_id = 1) const uint DEPTH = 2;
layout(constant_id = 2) const uint SUBGROUP_SIZE = 32;
layout(constant_id = 3) const uint M = 16; // the device's matrices: M queries, N rows and K features
layout(constant_id = 4) const uint N = 16;
layout(constant_id = 5) const uint K = 16;

layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Rows { uvec4 rows[]; };

layout(push_constant) uniform Push {
    uint firstGroup;
    LIST_LAYOUT;
    uint rowCount, packs;
    float normGain, lengthShare; // a score is normGain·(|x|² + |w|²) − 2x·w − lengthShare·|x||w|
};

const uint TILE_QUERIES = 128, TILE_ROWS = 64, ACROSS = 8, HELD = ACROSS;
const uint SLAB = 4, PITCH = SLAB + 1, SUMS_PITCH = TILE_QUERIES + 4; // the pitches spread lines over the banks
const uint HIGH = SUBGROUP_SIZE / M, WIDE = TILE_ROWS / N;           // a subgroup's matrices
const uint LINES_AT_ONCE = TILE_QUERIES / SLAB, QUERY_LOADS = SLAB, ROW_LOADS = TILE_ROWS / LINES_AT_ONCE;

shared uvec4 slab[(TILE_QUERIES + TILE_ROWS) * PITCH];
shared vec4 rowSizes[TILE_ROWS];
shared float products[N * SUMS_PITCH];

#define SUMS coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define FIRST_OWN (gl_SubgroupID * SUBGROUP_SIZE)
#define OWN (FIRST_OWN + gl_SubgroupInvocationID)

uint queryGroups() { return (queryCount + TILE_QUERIES - 1) / TILE_QUERIES; }
uint segmentOfGroup() { return GROUP / queryGroups(); }
uint firstQuery() { return GROUP % queryGroups() * TILE_QUERIES; }
uint placeOf(uint held) { return firstQuery() + OWN; }
uint memberOf(uint held) { return held; }
vec4 querySize() { return uintBitsToFloat(queries[queryCount * packs + min(placeOf(0), queryCount - 1)]); }

void accumulate(uint held, uint index, float sum, bool present);

uvec4 loaded[QUERY_LOADS + ROW_LOADS];

// The next slab waits in registers while this one is multiplied.
void load(uint pack, uint done, uint first, uint stride, uint count) {
    uint line = LANE / SLAB, at = pack + LANE % SLAB;
    UNROLLED(i, QUERY_LOADS) loaded[i] = queries[min(firstQuery() + i * LINES_AT_ONCE + line, queryCount - 1) * packs + at];
    UNROLLED(i, ROW_LOADS) loaded[QUERY_LOADS + i] = rows[(first + min(done + i * LINES_AT_ONCE + line, count - 1) * stride) * packs + at];
}

SUMS sums[HIGH * WIDE]; // as an argument, this array gives wrong sums on lavapipe 26.2

void multiplySlab() {
    UNROLLED(step, 8 * SLAB / K) {
        coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> x[HIGH];
        coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> w;
        UNROLLED(i, HIGH) coopMatLoad(x[i], slab, (FIRST_OWN + i * M) * PITCH + step * K / 8, PITCH, gl_CooperativeMatrixLayoutRowMajor);
        UNROLLED(j, WIDE) {
            coopMatLoad(w, slab, (TILE_QUERIES + j * N) * PITCH + step * K / 8, PITCH, gl_CooperativeMatrixLayoutColumnMajor);
            UNROLLED(i, HIGH) sums[i * WIDE + j] = coopMatMulAdd(x[i], w, sums[i * WIDE + j]);
        }
    }
}

void scan(uint first, uint stride, uint count) {
    vec4 x = querySize() * vec4(-2, -lengthShare, normGain, 0);
    if (count > 0) load(0, 0, first, stride, count);
    for (uint done = 0; done < count; done += TILE_ROWS) {
        UNROLLED(i, HIGH * WIDE) sums[i] = SUMS(0.0);
        for (uint pack = 0; pack < packs; pack += SLAB) {
            bool last = pack + SLAB == packs;
            barrier();
            UNROLLED(i, QUERY_LOADS + ROW_LOADS) slab[(i * LINES_AT_ONCE + LANE / SLAB) * PITCH + LANE % SLAB] = loaded[i];
            if (last && LANE < TILE_ROWS) rowSizes[LANE] = uintBitsToFloat(rows[rowCount * packs + first + min(done + LANE, count - 1) * stride]);
            barrier();
            load(last ? 0 : pack + SLAB, last ? done + TILE_ROWS : done, first, stride, count);
            multiplySlab();
        }
        UNROLLED(j, WIDE) {
            UNROLLED(i, HIGH) coopMatStore(sums[i * WIDE + j], products, FIRST_OWN + i * M, SUMS_PITCH, gl_CooperativeMatrixLayoutColumnMajor);
            subgroupBarrier();
            UNROLLED(t, N) {
                uint row = j * N + t;
                vec4 w = rowSizes[row];
                float score = fma(x.x * w.x, products[t * SUMS_PITCH + OWN], fma(x.y, w.y, fma(normGain, w.z, x.z)));
                accumulate(row % ACROSS, (done + row) / ACROSS, score, done + row < count);
            }
            subgroupBarrier();
        }
    }
}

#include "nearest_scan.glsl"

void main() {
    listBlocks(ACROSS);
    if (segmentOfGroup() == 0 && placeOf(0) < queryCount) LISTED(NORM_PLANE, placeOf(0)) = floatBitsToInt(querySize().z);
}
