// What the C peers share. Each takes the folder of arrays and the workloads, checks each run's result, and
// prints a line of workload, name and milliseconds for each.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int ok, const char *what) {
    if (!ok) fprintf(stderr, "failed: %s\n", what), exit(1);
}

static float *load(const char *folder, const char *name, size_t *count) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.f32", folder, name);
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, path);
    *count = ftell(file) / sizeof(float);
    rewind(file);
    float *values = malloc(*count * sizeof(float));
    require(values && fread(values, sizeof(float), *count, file) == *count && fclose(file) == 0, path);
    return values;
}

static void report(const char *workload, const char *name, double seconds) { printf("%s\t%s\t%f\n", workload, name, 1000 * seconds); }
