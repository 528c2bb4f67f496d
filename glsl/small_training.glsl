// What the two kernels that train many small nets share. Each takes a run of rows, which may span
// many batches or part of one. A net's state is mlp_update's three planes, and one for the gradient so far.
#include "stream.glsl"
#include "small_net.glsl"
#include "mlp_cursor.glsl"
#include "optimizer.glsl"

layout(constant_id = 8) const uint OPTIMIZER = SGD;
layout(constant_id = 9) const bool HAS_MOMENTUM = false;

layout(binding = 0) readonly buffer Examples { float examples[]; };
layout(binding = 1) buffer State { float state[]; };
layout(binding = 2) buffer Losses { float losses[]; };
layout(binding = 3) readonly buffer Progress { Cursor cursor; };

layout(push_constant) uniform Push {
    uint firstGroup, nets, firstRow, rows;
    bool learn;
    uint firstPlace, epochRows, batch;
    float rate, momentum, l2;
};

const uint STRIDE = (S0 + (LINEAR ? OUTPUTS : 0) + 5) / 4 * 4;

// Where the next row is in its epoch, and its batch's bounds.
uint place, batchStart, batchEnd;
vec2 corrections;

void begin() {
    place = firstPlace;
    batchStart = place - place % batch;
    batchEnd = min(epochRows, batchStart + batch);
    corrections = vec2(cursor.firstCorrection, cursor.secondCorrection);
}

void nextBatch() {
    place = batchStart = batchEnd == epochRows ? 0 : batchEnd;
    batchEnd = min(epochRows, batchStart + batch);
    corrections += vec2(0.1, 0.001) * (1 - corrections);
}

bool isBias(uint p) { return p < W1 ? p >= W1 - S1 : p < W2 ? p >= W2 - S2 : p < W3 ? p >= W3 - S3 : p >= PARAMETERS - S4; }

vec3 stepped(uint p, vec3 now, float g) {
    float corrected = OPTIMIZER == ADAM ? rate * sqrt(corrections.y) / corrections.x : rate;
    return optimize(OPTIMIZER, now, isBias(p) ? g : fma(l2, now.x, g), corrected, HAS_MOMENTUM ? momentum : 0);
}

// A parameter's weight, the optimizer's two numbers, and its gradient so far.
vec4 load(uint net, uint p) {
    uint at = 4 * net * PARAMETERS + p;
    return vec4(state[at], state[at + PARAMETERS], state[at + 2 * PARAMETERS], state[at + 3 * PARAMETERS]);
}

void store(uint net, uint p, vec4 parameter) {
    UNROLLED(plane, 4) state[(4 * net + plane) * PARAMETERS + p] = parameter[plane];
}
