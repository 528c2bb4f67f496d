#version 450
// Finishes the tree minimum, in every workgroup, and moves the winner's neighbourhood: w += rate·h·(x − w).
#define WEIGHTS_ACCESS
#define PARTIALS_ACCESS readonly
#include "som_step.glsl"
#include "som_lattice.glsl"

void main() {
    uint lane = gl_LocalInvocationID.x;
    Indexed best = Indexed(0, NO_INDEX);
    for (uint i = lane; i < partialCount; i += LANES) best = lower(best, partials[i]);
    uint winner = treeLowest(best, lane, lane).index;
    int winnerX = int(winner % width), winnerY = int(winner / width), columnReach = (halfReach + 1) / 2;

    uint columns = windowCount(columnReach, width), items = columns * windowCount(rowReach, height) * QUADS;
    for (uint item = gl_GlobalInvocationID.x; item < items; item += gl_NumWorkGroups.x * LANES) {
        uint q = item % QUADS, cell = item / QUADS;
        int x = inWindow(int(cell % columns), winnerX, columnReach, width), y = inWindow(int(cell / columns), winnerY, rowReach, height);
        int halves = axisDistance(halfSteps(x, y, height), halfSteps(winnerX, winnerY, height), 2 * width), rows = axisDistance(y, winnerY, height);
        if (halves <= halfReach && rows <= rowReach) {
            float share = rate * exp(-halfDecay * (halves * halves) - rowDecay * (rows * rows));
            uint at = (y * width + x) * QUADS + q;
            vec4 w = weights[at];
            weights[at] = w + share * (patterns[pattern + q] - w);
        }
    }
}
