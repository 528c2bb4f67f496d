// Fuzzy ART from file to file: fuzzyart_npy FOLDER ROWS.npy CATEGORIES.npy. It maps the rows into memory, and scales them.
// FOLDER/model.f32 has the scaled values of 0 and of 1, and then the weights.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzzyart.h"

enum { HEADER = 128 };

int main(int argc, char **argv) {
    require(argc == 4, "usage: fuzzyart_npy FOLDER ROWS.npy CATEGORIES.npy");
    size_t values;
    const float *zero = load(argv[1], "model", &values), *one = zero + FEATURES;
    Net net = {aligned_alloc(64, values * sizeof(float)), calloc(values, sizeof(float)), values / CODED - 1, 0.9f};
    require(net.weights && net.norms, "allocating");
    memcpy(net.weights, zero + CODED, net.count * sizeof(float[CODED]));
    for (int j = 0; j < net.count; j++) {
        net.norms[j] = ALPHA;
        for (int i = 0; i < CODED; i++) net.norms[j] += net.weights[j][i];
    }

    int in = open(argv[2], O_RDONLY);
    off_t size = lseek(in, 0, SEEK_END);
    const char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, in, 0);
    require(file != MAP_FAILED && size > HEADER, argv[2]);
    const float *rows = (const float *)(file + HEADER);
    long count = (size - HEADER) / sizeof(float[FEATURES]);
    int *categories = malloc(count * sizeof(int));
    require(categories != NULL, "allocating");
#pragma omp parallel for
    for (long p = 0; p < count; p++) {
        float scaled[FEATURES], input[CODED], match;
        for (int i = 0; i < FEATURES; i++) {
            float v = zero[i] + (one[i] - zero[i]) * rows[p * FEATURES + i];
            scaled[i] = lesser(v > 0 ? v : 0, 1);
        }
        code(scaled, input);
        categories[p] = winner(&net, input, &match);
    }

    char fields[HEADER];
    snprintf(fields, sizeof fields, "{'descr': '<i4', 'fortran_order': False, 'shape': (%ld,), }", count);
    FILE *out = fopen(argv[3], "wb");
    require(out && fprintf(out, "\x93NUMPY\1%c%c%c%-*s\n", 0, HEADER - 10, 0, HEADER - 11, fields) == HEADER, argv[3]);
    require(fwrite(categories, sizeof(int), count, out) == (size_t)count && fclose(out) == 0, argv[3]);
}
