// The C baseline: Fuzzy ART in float32 with fast learning, as the paper prints it.
// Build with -O3 -march=native -ffast-math -fopenmp. The number of features is fixed, so
// that the inner loop is unrolled and vectorised.
#include "peer.h"

enum { FEATURES = 16, CODED = 2 * FEATURES };
static const float ALPHA = 0.05f;

typedef struct {
    float (*weights)[CODED];
    float *norms; // α + |w|
    int count;
    float vigilance;
} Net;

static inline float lesser(float a, float b) { return a < b ? a : b; }

static inline void code(const float *row, float *input) {
    for (int i = 0; i < FEATURES; i++) input[i] = row[i], input[FEATURES + i] = 1 - row[i];
}

static inline int winner(const Net *net, const float *input, float *match) {
    int best = -1;
    float highest = -1;
    *match = 0;
    for (int j = 0; j < net->count; j++) {
        float overlap = 0;
        for (int i = 0; i < CODED; i++) overlap += lesser(input[i], net->weights[j][i]);
        if (overlap >= net->vigilance * FEATURES && overlap / net->norms[j] > highest) {
            best = j, highest = overlap / net->norms[j], *match = overlap / FEATURES;
        }
    }
    return best;
}
