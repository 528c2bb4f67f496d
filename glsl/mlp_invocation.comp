#version 450
// One net to an invocation, with all of its state in registers. All lanes read the same row.
#include "small_training.glsl"

#define WEIGHT(p) parameters[p].x
#define EACH_OUTPUT(k) UNROLLED(k, OUTPUTS)
#define SUM(k) values[SUMS + k]
#define TARGET(k) examples[row * STRIDE + S0 + 2 + k]

// Adds a layer's gradient, and replaces its inputs with their deltas.
#define BACKWARD(ins, outs, W, X, Y)                                                          \
    if (outs > 0) {                                                                           \
        UNROLLED(j, outs) parameters[W + ins * outs + j].w += values[Y + j];                  \
        UNROLLED(i, ins) {                                                                    \
            float sum = 0;                                                                    \
            UNROLLED(j, outs) {                                                               \
                parameters[W + i * outs + j].w += values[X + i] * values[Y + j];              \
                sum = fma(WEIGHT(W + i * outs + j), values[Y + j], sum);                      \
            }                                                                                 \
            values[X + i] = timesSlope(ACTIVATION, sum, values[X + i]);                       \
        }                                                                                     \
    }

layout(constant_id = 10) const bool LEARN = true;
layout(constant_id = 11) const bool ROW_BY_ROW = false; // spares the test for a batch's end

void main() {
    if (ITEM >= nets) return;
    vec4 parameters[PARAMETERS];
    UNROLLED(p, PARAMETERS) parameters[p] = load(ITEM, p);
    float loss = 0;
    begin();
    for (uint row = firstRow; row < firstRow + rows; row++) {
        float values[VALUES];
        UNROLLED(i, S0) values[i] = examples[row * STRIDE + i];
        float rowClass = examples[row * STRIDE + S0], weight = examples[row * STRIDE + S0 + 1];
        float scale = ROW_BY_ROW ? 1 : 1 / float(batchEnd - batchStart);
        FIRST_TO_LAST(FORWARD_IN_REGISTERS)
        LOSS_AND_DELTAS(loss, rowClass, weight, scale)
        if (!LEARN) continue;
        if (ROW_BY_ROW) UNROLLED(p, PARAMETERS) parameters[p].w = 0;
        LAST_TO_FIRST(BACKWARD)
        if (!ROW_BY_ROW) place++;
        if (ROW_BY_ROW || place == batchEnd) {
            UNROLLED(p, PARAMETERS) parameters[p] = vec4(stepped(p, parameters[p].xyz, parameters[p].w), 0);
            nextBatch();
        }
    }
    losses[ITEM] += loss;
    if (LEARN) UNROLLED(p, PARAMETERS) store(ITEM, p, parameters[p]);
}
