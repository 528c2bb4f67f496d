// The C baseline: Fuzzy ART in float32 with fast learning, as the paper prints it.
// Build with -O3 -march=native -ffast-math -fopenmp -DFEATURES=N, so that the inner
// loop is unrolled and vectorised.
//
//     fuzzyart ROWS.f32 CATEGORIES.i32
//
// It trains on the rows, classifies them, writes the categories, and prints the
// median milliseconds of training and of classifying.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { CODED = 2 * FEATURES, RUNS = 31 };
static const float VIGILANCE = 0.9f, ALPHA = 0.05f;

typedef struct {
    float (*weights)[CODED];
    float *norms; // α + |w|
    int count;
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
        if (overlap >= VIGILANCE * FEATURES && overlap / net->norms[j] > highest) {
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

static double median_ms(double *seconds) {
    qsort(seconds, RUNS, sizeof *seconds, ascending);
    return 1000 * seconds[RUNS / 2];
}

static void require(int ok, const char *what) {
    if (!ok) perror(what), exit(1);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: fuzzyart ROWS.f32 CATEGORIES.i32\n", stderr), 2;
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    require(in && out && fseek(in, 0, SEEK_END) == 0, "opening the files");
    size_t count = ftell(in) / sizeof(float[FEATURES]);
    rewind(in);
    float *rows = malloc(count * sizeof(float[FEATURES])), *matches = malloc(count * sizeof(float));
    int *categories = malloc(count * sizeof(int));
    Net net = {aligned_alloc(64, (count + 8) / 8 * 8 * sizeof(float[CODED])), malloc(count * sizeof(float)), 0};
    require(rows && matches && categories && net.weights && net.norms, "allocating");
    require(fread(rows, sizeof(float[FEATURES]), count, in) == count, argv[1]);

    double training[RUNS], classifying[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = omp_get_wtime();
        train(&net, rows, count);
        training[run] = omp_get_wtime() - start;
    }
    for (int run = 0; run < RUNS; run++) {
        double start = omp_get_wtime();
        classify(&net, rows, count, categories, matches);
        classifying[run] = omp_get_wtime() - start;
    }
    require(fwrite(categories, sizeof(int), count, out) == count && fclose(out) == 0, argv[2]);
    printf("%f %f\n", median_ms(training), median_ms(classifying));
}
