#version 450
// One net to a team of invocations, and one or more teams to a workgroup. Weights and values are in shared
// memory. The team takes a layer's neurons for several rows at once, with a barrier between layers.
#include "small_training.glsl"

layout(constant_id = 10) const uint TEAMS = 1;
layout(constant_id = 11) const uint AT_ONCE = 1; // rows; a team has at least as many members
const uint TEAM = LANES / TEAMS, OWNED = (PARAMETERS + TEAM - 1) / TEAM;

shared float weights[TEAMS * PARAMETERS];
shared float values[TEAMS * AT_ONCE * VALUES];
shared float deltas[TEAMS * AT_ONCE * VALUES];

#define EACH_OUTPUT(k) for (uint k = 0; k < OUTPUTS; k++)
#define SUM(k) deltas[valueBase + member * VALUES + SUMS + k]
#define TARGET(k) examples[at + 2 + k]

// The last layer's sums go where their deltas will be.
#define FORWARD(ins, outs, W, X, Y)                                                                                      \
    if (outs > 0) {                                                                                                      \
        for (uint item = member; item < count * outs; item += TEAM) {                                                    \
            uint row = valueBase + item / max(1, outs) * VALUES, j = item % max(1, outs);                                \
            float sum = 0;                                                                                               \
            for (uint i = 0; i <= ins; i++) sum = fma(values[row + X + i], weights[weightBase + W + i * outs + j], sum); \
            if (Y == SUMS) deltas[row + Y + j] = sum;                                                                    \
            else values[row + Y + j] = activate(ACTIVATION, sum);                                                        \
        }                                                                                                                \
        barrier();                                                                                                       \
    }

#define BACKWARD(ins, outs, W, X, Y)                                                                                     \
    if (outs > 0 && X > 0) {                                                                                             \
        for (uint item = member; item < count * ins; item += TEAM) {                                                     \
            uint row = valueBase + item / max(1, ins) * VALUES, i = item % max(1, ins);                                  \
            float sum = 0;                                                                                               \
            for (uint j = 0; j < outs; j++) sum = fma(deltas[row + Y + j], weights[weightBase + W + i * outs + j], sum); \
            deltas[row + X + i] = timesSlope(ACTIVATION, sum, values[row + X + i]);                                      \
        }                                                                                                                \
        barrier();                                                                                                       \
    }

// The value and the delta whose product is a parameter's gradient.
#define FACTORS(ins, outs, W, X, Y) if (outs > 0 && p >= W) found = uvec2(X + (p - W) / max(1, outs), Y + (p - W) % max(1, outs));

uvec2 factorsOf(uint p) {
    uvec2 found;
    FIRST_TO_LAST(FACTORS)
    return found;
}

void main() {
    uint team = LANE / TEAM, member = LANE % TEAM, weightBase = team * PARAMETERS, valueBase = team * AT_ONCE * VALUES;
    // A spare team must still reach the barriers. It works on zeros.
    uint net = GROUP * TEAMS + team;
    vec4 parameters[OWNED];
    uvec2 factors[OWNED];
    UNROLLED(o, OWNED) {
        uint p = o * TEAM + member;
        parameters[o] = net < nets && p < PARAMETERS ? load(net, p) : vec4(0);
        factors[o] = factorsOf(min(p, PARAMETERS - 1));
        if (p < PARAMETERS) weights[weightBase + p] = parameters[o].x;
    }
    for (uint i = member; i < AT_ONCE * VALUES; i += TEAM) values[valueBase + i] = 1;
    barrier();

    float loss = 0;
    begin();
    for (uint first = firstRow, count; first < firstRow + rows; first += count) {
        count = min(min(AT_ONCE, firstRow + rows - first), learn ? batchEnd - place : AT_ONCE);
        for (uint item = member; item < count * S0; item += TEAM) {
            values[valueBase + item / S0 * VALUES + item % S0] = examples[(first + item / S0) * STRIDE + item % S0];
        }
        barrier();
        FIRST_TO_LAST(FORWARD)
        if (member < count) {
            uint at = (first + member) * STRIDE + S0;
            float weight = examples[at + 1], scale = 1 / float(batchEnd - batchStart);
            LOSS_AND_DELTAS(loss, examples[at], weight, scale)
        }
        barrier();
        if (!learn) continue;
        LAST_TO_FIRST(BACKWARD)
        for (uint row = valueBase; row < valueBase + count * VALUES; row += VALUES) {
            UNROLLED(o, OWNED) parameters[o].w += values[row + factors[o].x] * deltas[row + factors[o].y];
        }
        place += count;
        if (place == batchEnd) {
            UNROLLED(o, OWNED) {
                uint p = o * TEAM + member;
                parameters[o] = vec4(stepped(p, parameters[o].xyz, parameters[o].w), 0);
                if (p < PARAMETERS) weights[weightBase + p] = parameters[o].x;
            }
            nextBatch();
        }
        barrier();
    }
    if (net >= nets) return;
    if (member < AT_ONCE) losses[net * AT_ONCE + member] += loss;
    UNROLLED(o, OWNED) {
        if (learn && o * TEAM + member < PARAMETERS) store(net, o * TEAM + member, parameters[o]);
    }
}
