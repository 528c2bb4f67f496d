#version 450
// Choice and match of all categories for a block of patterns, reduced to the
// best two. Patterns run along x. Categories run along y: across the lanes of a
// workgroup, joined by a tree, and across workgroups, one for each slice.
#define CATEGORIES_ACCESS readonly
#define STATE_ACCESS readonly
#define RANKINGS_ACCESS writeonly
#include "art_round.glsl"
#include "reduce.glsl"

layout(local_size_x_id = 0, local_size_y_id = 2) in;
const uint ROWS = gl_WorkGroupSize.x;
const uint LANES = gl_WorkGroupSize.y;

TREE_REDUCE(treeMerge, Ranking, merge, LANES, ROWS)

void main() {
    uint place = gl_GlobalInvocationID.x, pattern = next + place;
    bool present = place < blockSize && pattern < patternCount;
    int spanLimit = place == 0 ? nextMaxSpan : maxSpan;

    Ranking r = Ranking(NO_CANDIDATE, NO_CANDIDATE);
    uint end = present ? categoryCount : 0;
    for (uint j = gl_GlobalInvocationID.y; j < end; j += slices * LANES) {
        r = insert(r, score(pattern, j, spanLimit));
    }
    r = treeMerge(r, gl_LocalInvocationID.y, gl_LocalInvocationIndex);
    if (present && gl_LocalInvocationID.y == 0) rankings[gl_WorkGroupID.y * blockSize + place] = r;
}
