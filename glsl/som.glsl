// What the kernels of a self-organizing map share. A pattern or a unit is QUADS vec4s.
#extension GL_EXT_control_flow_attributes : require

layout(constant_id = 0) const uint FEATURES = 1;
layout(constant_id = 1) const uint METRIC = 0;
layout(constant_id = 2) const uint QUADS_PER_ITERATION = 1; // keeps a loop over very many features short
layout(local_size_x_id = 3) in;
const uint QUADS = (FEATURES + 3) / 4;
const uint LANES = gl_WorkGroupSize.x;

const uint EUCLIDEAN = 0, MANHATTAN = 1, COSINE = 2;

#define FOR_EACH_QUAD(q)                                                                       \
    for (uint iteration = 0; iteration < QUADS; iteration += QUADS_PER_ITERATION)              \
        [[unroll]] for (uint slot = 0, q = iteration; slot < QUADS_PER_ITERATION; slot++, q++) \
            if (QUADS_PER_ITERATION == 1 || q < QUADS)

// One quad's share of a sum that grows with the distance.
vec4 distanceTerms(vec4 difference) { return METRIC == MANHATTAN ? abs(difference) : difference * difference; }

float total(vec4 v) { return (v.x + v.y) + (v.z + v.w); }

// For cosine, the sum is |x̂ − ŵ|², and a zero vector counts as a right angle.
const float RIGHT_ANGLE = 2;

float inverseLength(float squares) { return squares > 0 ? inversesqrt(squares) : 0; }
