// The last layer, for kernels in which SUM(k) is one row's k-th sum.
#include "activation.glsl"

// For softmax: the largest sum, and Σ exp(sum − largest).
#define SOFTMAX(most, total)                                 \
    float most = -FAR, total = 0;                            \
    EACH_OUTPUT(k) most = max(most, SUM(k));                 \
    EACH_OUTPUT(k) total += decay(SUM(k) - most);

// Adds a row's weighted loss, and replaces its sums with their deltas, times scale.
#define JUDGE(loss, rowClass, weight, scale) {                                        \
    uint target = uint(rowClass) - (OUTPUTS == 1 ? 1 : 0);                            \
    if (SQUARED) {                                                                    \
        EACH_OUTPUT(k) {                                                              \
            float z = sigmoid(SUM(k)), miss = z - float(k == target);                 \
            loss += weight * miss * miss / 2;                                         \
            SUM(k) = weight * scale * miss * z * (1 - z);                             \
        }                                                                             \
    } else {                                                                          \
        SOFTMAX(most, total)                                                          \
        EACH_OUTPUT(k) {                                                              \
            loss += k == target ? weight * (log(total) + (most - SUM(k))) : 0;        \
            SUM(k) = weight * scale * (decay(SUM(k) - most) / total - float(k == target)); \
        }                                                                             \
    }                                                                                 \
}

// Calls VOTE(class, probability) for each class.
#define PROBABILITIES {                                                \
    if (OUTPUTS == 1) {                                                \
        float z = sigmoid(SUM(0));                                     \
        UNROLLED(k, 2) VOTE(k, k == 0 ? 1 - z : z);                    \
    } else if (SQUARED) {                                              \
        float total = 0;                                               \
        EACH_OUTPUT(k) total += sigmoid(SUM(k));                       \
        EACH_OUTPUT(k) VOTE(k, sigmoid(SUM(k)) / total);               \
    } else {                                                           \
        SOFTMAX(most, total)                                           \
        EACH_OUTPUT(k) VOTE(k, decay(SUM(k) - most) / total);          \
    }                                                                  \
}
