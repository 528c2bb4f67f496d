// One step of online training is som_nearest, then som_update.
#include "som.glsl"
#include "reduce.glsl"

layout(binding = 0) readonly buffer Patterns { vec4 patterns[]; };
layout(binding = 1) WEIGHTS_ACCESS buffer Weights { vec4 weights[]; };
layout(binding = 2) PARTIALS_ACCESS buffer Partials { Indexed partials[]; }; // the best unit of each workgroup

layout(push_constant) uniform Push {
    uint pattern; // its first quad
    uint partialCount;
    int width;
    int height;
    int halfReach;
    int rowReach;
    float halfDecay;
    float rowDecay;
    float rate;
};

TREE_REDUCE(treeLowest, Indexed, lower, LANES, 1)
