// The shape of a net of up to four layers, as constants, so that its loops can be unrolled.
#include "mlp_output.glsl"

layout(constant_id = 1) const uint S0 = 1; // the features
layout(constant_id = 2) const uint S1 = 1;
layout(constant_id = 3) const uint S2 = 0; // 0 from the first layer that there is not
layout(constant_id = 4) const uint S3 = 0;
layout(constant_id = 5) const uint S4 = 0;
layout(constant_id = 6) const uint ACTIVATION = RELU;
layout(constant_id = 7) const uint OUTPUT_LAYER = 0;

// Where each layer's parameters start.
const uint W1 = (S0 + 1) * S1, W2 = W1 + (S1 + 1) * S2, W3 = W2 + (S2 + 1) * S3, PARAMETERS = W3 + (S3 + 1) * S4;
// Where each layer's values start, among a row's. Each layer's are followed by a 1, for the biases.
const uint V1 = S0 + 1, V2 = V1 + S1 + 1, V3 = V2 + S2 + 1, V4 = V3 + S3 + 1, VALUES = V4 + S4 + 1;
const uint OUTPUTS = S4 > 0 ? S4 : S3 > 0 ? S3 : S2 > 0 ? S2 : S1;
const uint SUMS = S4 > 0 ? V4 : S3 > 0 ? V3 : S2 > 0 ? V2 : V1;

// LAYER takes the numbers of inputs and outputs, and where its weights, inputs and outputs are.
#define FIRST_TO_LAST(LAYER) LAYER(S0, S1, 0, 0, V1) LAYER(S1, S2, W1, V1, V2) LAYER(S2, S3, W2, V2, V3) LAYER(S3, S4, W3, V3, V4)
#define LAST_TO_FIRST(LAYER) LAYER(S3, S4, W3, V3, V4) LAYER(S2, S3, W2, V2, V3) LAYER(S1, S2, W1, V1, V2) LAYER(S0, S1, 0, 0, V1)

// One layer, on values in registers, with weights from WEIGHT(p).
#define FORWARD_IN_REGISTERS(ins, outs, W, X, Y)                                  \
    UNROLLED(j, outs) {                                                           \
        float sum = WEIGHT(W + ins * outs + j);                                   \
        UNROLLED(i, ins) sum = fma(values[X + i], WEIGHT(W + i * outs + j), sum); \
        values[Y + j] = Y == SUMS ? sum : activate(ACTIVATION, sum);              \
    }
