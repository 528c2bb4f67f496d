// The C baseline: Fuzzy ART in float32 with fast learning, as the paper prints it.
// Build with -O3 -march=native -ffast-math -fopenmp. The number of features is fixed, so
// that the inner loop is unrolled and vectorised.
#include "peer.h"

enum { FEATURES = 16, CODED = 2 * FEATURES, RUNS = 21 };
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

static void train(Net *net, const float *rows, long count) {
    net->count = 0;
    for (long p = 0; p < count; p++) {
        float input[CODED], match, norm = ALPHA;
        code(rows + p * FEATURES, input);
        int j = winner(net, input, &match), fresh = j < 0;
        if (fresh) j = net->count++;
        float *w = net->weights[j];
        for (int i = 0; i < CODED; i++) norm += w[i] = fresh ? input[i] : lesser(input[i], w[i]);
        net->norms[j] = norm;
    }
}

static void classify(const Net *net, const float *rows, long count, int *categories, float *matches) {
#pragma omp parallel for
    for (long p = 0; p < count; p++) {
        float input[CODED];
        code(rows + p * FEATURES, input);
        categories[p] = winner(net, input, &matches[p]);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *seconds) {
    qsort(seconds, RUNS, sizeof *seconds, ascending);
    return seconds[RUNS / 2];
}

static void measure(const char *folder, const char *name, const char *answers, float vigilance, const char *training, const char *classifying) {
    size_t count, wrong = 0;
    float *rows = load(folder, name, &count), *want = load(folder, answers, &count), *matches = malloc(count * sizeof(float));
    int *categories = malloc(count * sizeof(int));
    Net net = {aligned_alloc(64, count * sizeof(float[CODED])), malloc(count * sizeof(float)), 0, vigilance};
    require(matches && categories && net.weights && net.norms, "allocating");

    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = omp_get_wtime();
        train(&net, rows, count);
        seconds[run] = omp_get_wtime() - start;
    }
    report(training, "C", median(seconds));
    for (int run = 0; run < (classifying ? RUNS : 1); run++) {
        double start = omp_get_wtime();
        classify(&net, rows, count, categories, matches);
        seconds[run] = omp_get_wtime() - start;
    }
    if (classifying) report(classifying, "C with OpenMP", median(seconds));
    for (size_t p = 0; p < count; p++) wrong += categories[p] != want[p];
    require(wrong <= count / 1000, "the same categories, but for the few rows that float32 sums decide otherwise");
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: fuzzyart FOLDER");
    measure(argv[1], "clusters", "clusters-categories", 0.9f, "fuzzyart-train", "fuzzyart-classify");
    measure(argv[1], "letter", "letter-categories", 0.875f, "fuzzyart-letter", NULL);
}
