// Online training. A pass over the units moves them toward one pattern, w += rate·h·(x − w), and measures them against
// the next. A lone workgroup makes many passes in one dispatch. Several make one, and leave their best units for the next.
#include "som.glsl"
#include "som_lattice.glsl"
#include "reduce.glsl"

layout(constant_id = 3) const uint METRIC = 0;
layout(constant_id = 4) const uint TEAM = 1; // lanes that share a unit's quads
layout(constant_id = 5) const bool GAPS = false;
layout(constant_id = 6) const uint HELD = 1; // the quads of each pattern that a lane keeps in registers

struct Step {
    int halfReach, rowReach;
    float halfDecay, rowDecay, rate;
};

layout(binding = 0) readonly buffer Patterns { vec4 patterns[]; };
layout(binding = 1) readonly buffer Steps { Step steps[]; };
layout(binding = 2) buffer Weights { vec4 weights[]; };           // a quad is always in the hands of the same lane
layout(binding = 3) buffer Partials { Indexed partials[]; };      // each workgroup's best unit, for even and odd passes

layout(push_constant) uniform Push {
    uint firstGroup, groupCount, quads;
    int width, height;
    uint firstPass, endPass, stepCount; // pass t ends step t − 1, and begins step t
};

// The including kernel defines this. Every lane calls it, and gets the result.
Indexed workgroupLowest(Indexed best);

vec2 addPairs(vec2 a, vec2 b) { return a + b; }

const uint TEAMS = LANES / TEAM;
TREE_REDUCE(treeSum, vec2, addPairs, TEAM, TEAMS)

#define MEMBER (LANE % TEAM)
#define FOR_OWN_QUADS(q) for (uint q = MEMBER; q < quads; q += TEAM)

vec2 teamSum(vec2 v) { return treeSum(v, MEMBER, MEMBER * TEAMS + LANE / TEAM); }

vec4 toward(vec4 x, vec4 w) { return GAPS ? presentDifference(x, w) : x - w; }

ivec2 cellOf(uint unit) { return ivec2(unit % width, unit / width); }

// rate·h.
float pull(Step step, ivec2 cell, ivec2 winner) {
    int halves = axisDistance(halfSteps(cell.x, cell.y, height), halfSteps(winner.x, winner.y, height), 2 * width);
    int rows = axisDistance(cell.y, winner.y, height);
    if (halves > step.halfReach || rows > step.rowReach) return 0;
    return step.rate * exp(-step.halfDecay * (halves * halves) - step.rowDecay * (rows * rows));
}

// Moves one quad of a unit toward a pattern, and returns its share of the sums against the next.
vec2 moveAndMeasure(uint at, float share, vec4 pattern, vec4 nextPattern) {
    vec4 w = weights[at];
    w += share * toward(pattern, w);
    if (share != 0) weights[at] = w;
    return METRIC == COSINE ? squaresOf(w) : vec2(total(distanceTerms(METRIC, toward(nextPattern, w))), 0);
}

// Returns the best of the lane's units.
Indexed makePass(uint pass, uint winner) {
    uint units = width * height, previous = max(pass, 1) - 1, next = min(pass, stepCount - 1) * quads;
    Step step = steps[previous];
    vec2 patternSquares = vec2(0);
    if (METRIC == COSINE) {
        FOR_OWN_QUADS(q) patternSquares += squaresOf(patterns[next + q]);
        patternSquares = teamSum(patternSquares);
    }
    vec4 held[HELD], nextHeld[HELD];
    UNROLLED(i, HELD) {
        held[i] = patterns[previous * quads + MEMBER + i * TEAM];
        nextHeld[i] = patterns[next + MEMBER + i * TEAM];
    }
    ivec2 cell = cellOf(GROUP * TEAMS + LANE / TEAM), cellStep = cellOf(groupCount * TEAMS), winnerCell = cellOf(pass > 0 ? winner : 0);
    Indexed best = Indexed(0, NO_INDEX);
    for (uint first = GROUP * TEAMS; first < units; first += groupCount * TEAMS) {
        bool present = first + LANE / TEAM < units; // a spare team reads the last unit, and keeps nothing
        uint unit = min(first + LANE / TEAM, units - 1);
        float share = pass > 0 && present ? pull(step, cell, winnerCell) : 0;
        cell += cellStep;
        cell += cell.x >= width ? ivec2(-width, 1) : ivec2(0);
        vec2 sums = vec2(0);
        UNROLLED(i, HELD) sums += moveAndMeasure(unit * quads + MEMBER + i * TEAM, share, held[i], nextHeld[i]);
        for (uint q = MEMBER + HELD * TEAM; q < quads; q += TEAM) {
            sums += moveAndMeasure(unit * quads + q, share, patterns[previous * quads + q], patterns[next + q]);
        }
        sums = teamSum(sums);
        if (METRIC == COSINE) {
            vec2 squares = sums;
            sums = vec2(0);
            FOR_OWN_QUADS(q) {
                vec4 difference = directionOf(patterns[next + q], patternSquares) - directionOf(weights[unit * quads + q], squares);
                sums.x += dot(difference, difference);
            }
            sums = teamSum(sums);
            if (squares.y == 0 || patternSquares.y == 0) sums.x = RIGHT_ANGLE;
        }
        if (present) best = lower(best, Indexed(sums.x, unit));
    }
    return best;
}

void main() {
    Indexed best = Indexed(0, NO_INDEX);
    for (uint i = LANE; i < groupCount && firstPass > 0; i += LANES) best = lower(best, partials[firstPass % 2 * groupCount + i]);
    for (uint pass = firstPass;; pass++) {
        best = workgroupLowest(best);
        if (pass == endPass) break;
        best = makePass(pass, best.index);
    }
    if (LANE == 0) partials[endPass % 2 * groupCount + GROUP] = best;
}
