#version 450
// One step of the optimizer. A net's state is three planes: its weights, and the optimizer's two.
// Its gradient comes as a sum for each split of the batch's rows, which are added in order.
#include "stream.glsl"
#include "mlp_cursor.glsl"
#include "optimizer.glsl"

layout(constant_id = 1) const uint OPTIMIZER = SGD;
layout(constant_id = 2) const uint SPLITS = 1;

layout(binding = 0) readonly buffer Decays { float decays[]; };
layout(binding = 1) readonly buffer Gradients { float gradients[]; };
layout(binding = 2) readonly buffer Progress { Cursor cursor; };
layout(binding = 3) buffer State { float state[]; };

layout(push_constant) uniform Push {
    uint firstGroup, parameters, nets, netStride, splitStride;
    float rate, momentum;
};

void main() {
    uint net = ITEM / parameters, p = ITEM % parameters, at = net * netStride + p;
    if (net >= nets) return;
    float g = 0;
    for (uint split = 0; split < SPLITS; split++) g += gradients[(net * SPLITS + split) * splitStride + p];
    vec3 now = vec3(state[at], state[at + parameters], state[at + 2 * parameters]);
    float corrected = OPTIMIZER == ADAM ? rate * sqrt(cursor.secondCorrection) / cursor.firstCorrection : rate;
    now = optimize(OPTIMIZER, now, g + decays[p] * now.x, corrected, momentum);
    UNROLLED(plane, 3) state[at + plane * parameters] = now[plane];
}
