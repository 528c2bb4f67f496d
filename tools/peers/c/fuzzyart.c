// Fuzzy ART on rows in memory.
#include "fuzzyart.h"

enum { RUNS = 21 };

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

// measure times either training or classifying, and checks each run by the categories that the two give.
static void measure(const char *folder, const char *workload, const char *name, const char *answers, float vigilance, int training) {
    size_t count;
    float *rows = load(folder, name, &count), *want = load(folder, answers, &count), *matches = malloc(count * sizeof(float));
    int *categories = malloc(count * sizeof(int));
    Net net = {aligned_alloc(64, count * sizeof(float[CODED])), malloc(count * sizeof(float)), 0, vigilance};
    require(matches && categories && net.weights && net.norms, "allocating");

    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        memset(categories, 0, count * sizeof(int));
        double start = omp_get_wtime();
        if (training || run == 0) train(&net, rows, count);
        double trained = omp_get_wtime();
        classify(&net, rows, count, categories, matches);
        seconds[run] = training ? trained - start : omp_get_wtime() - trained;
        size_t wrong = 0;
        for (size_t p = 0; p < count; p++) wrong += categories[p] != want[p];
        require(wrong <= count / 1000, "the same categories, but for the few rows that float32 sums decide otherwise");
    }
    report(workload, training ? "C" : "C with OpenMP", median(seconds));
}

int main(int argc, char **argv) {
    require(argc > 2, "usage: fuzzyart FOLDER WORKLOAD...");
    for (char **name = argv + 2; *name; name++) {
        int training = strcmp(*name, "fuzzyart-classify") != 0;
        if (strcmp(*name, "fuzzyart-letter") == 0) measure(argv[1], *name, "letter", "letter-categories", 0.875f, training);
        else measure(argv[1], *name, "clusters", "clusters-categories", 0.9f, training);
    }
}
