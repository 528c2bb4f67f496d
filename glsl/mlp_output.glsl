// The last layer, for kernels in which SUM(k) is one row's k-th sum.
#include "activation.glsl"

// The including kernel has a constant OUTPUT_LAYER: 0 for softmax, or one of these.
#define SQUARED (OUTPUT_LAYER == 1)
#define LINEAR (OUTPUT_LAYER == 2)

const float MIN_SUM = -3e38; // drivers may assume that there is no infinity

// For softmax: the largest sum, and Σ exp(sum − largest).
#define SOFTMAX(largest, total)                    \
    float largest = MIN_SUM, total = 0;            \
    EACH_OUTPUT(k) largest = max(largest, SUM(k)); \
    EACH_OUTPUT(k) total += expOrZero(SUM(k) - largest);

// Adds a row's weighted loss, and replaces its sums with their deltas, times scale. A linear net has its k-th target in TARGET(k).
#define LOSS_AND_DELTAS(loss, rowClass, weight, scale) {                                          \
    uint target = uint(rowClass) - (OUTPUTS == 1 ? 1 : 0);                                        \
    if (LINEAR) {                                                                                 \
        EACH_OUTPUT(k) {                                                                          \
            float residual = SUM(k) - TARGET(k);                                                  \
            loss += weight * residual * residual / 2;                                             \
            SUM(k) = weight * scale * residual;                                                   \
        }                                                                                         \
    } else if (SQUARED) {                                                                         \
        EACH_OUTPUT(k) {                                                                          \
            float z = sigmoid(SUM(k)), residual = z - float(k == target);                         \
            loss += weight * residual * residual / 2;                                             \
            SUM(k) = weight * scale * residual * z * (1 - z);                                     \
        }                                                                                         \
    } else {                                                                                      \
        SOFTMAX(largest, total)                                                                   \
        EACH_OUTPUT(k) {                                                                          \
            loss += k == target ? weight * (log(total) + (largest - SUM(k))) : 0;                 \
            SUM(k) = weight * scale * (expOrZero(SUM(k) - largest) / total - float(k == target)); \
        }                                                                                         \
    }                                                                                             \
}

// Calls VOTE(class, probability) for each class.
#define PROBABILITIES {                                              \
    if (OUTPUTS == 1) {                                              \
        float z = sigmoid(SUM(0));                                   \
        UNROLLED(k, 2) VOTE(k, k == 0 ? 1 - z : z);                  \
    } else if (SQUARED) {                                            \
        float total = 0;                                             \
        EACH_OUTPUT(k) total += sigmoid(SUM(k));                     \
        EACH_OUTPUT(k) VOTE(k, sigmoid(SUM(k)) / total);             \
    } else {                                                         \
        SOFTMAX(largest, total)                                      \
        EACH_OUTPUT(k) VOTE(k, expOrZero(SUM(k) - largest) / total); \
    }                                                                \
}
