#version 450
// One step of the optimizer. A net's state is four planes: weights, the optimizer's two, and the gradient.
#include "stream.glsl"
#include "optimizer.glsl"

layout(constant_id = 1) const uint OPTIMIZER = SGD;

layout(binding = 0) readonly buffer Decays { float decays[]; };
layout(binding = 1) buffer State { float state[]; };

layout(push_constant) uniform Push {
    uint firstGroup, parameters, nets;
    float rate, momentum;
};

void main() {
    uint net = ITEM / parameters, p = ITEM % parameters, at = 4 * net * parameters + p;
    if (net >= nets) return;
    vec3 now = vec3(state[at], state[at + parameters], state[at + 2 * parameters]);
    now = optimize(OPTIMIZER, now, state[at + 3 * parameters] + decays[p] * now.x, rate, momentum);
    UNROLLED(plane, 3) state[at + plane * parameters] = now[plane];
}
