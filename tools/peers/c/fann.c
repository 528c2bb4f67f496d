// FANN on the XOR nets and on the MLP epoch. FANN uses one core. On all cores, each thread gets its share of
// the nets or of the rows, and the cost of joining the shares' gradients is left out.
#include <floatfann.h>

#include "peer.h"

static struct fann *sigmoid_net(unsigned inputs, unsigned hidden, unsigned outputs, enum fann_train_enum algorithm, float rate, float size) {
    struct fann *net = fann_create_standard(3, inputs, hidden, outputs);
    require(net != NULL, "creating a net");
    fann_set_activation_function_hidden(net, FANN_SIGMOID);
    fann_set_activation_function_output(net, FANN_SIGMOID);
    fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
    fann_set_training_algorithm(net, algorithm);
    fann_set_learning_rate(net, rate);
    fann_randomize_weights(net, -size, size);
    return net;
}

static void xor_nets(void) {
    enum { NETS = 4096, EPOCHS = 2200 };
    static struct fann *nets[NETS];
    float inputs[4][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}}, targets[4] = {0, 1, 1, 0};
    for (int n = 0; n < NETS; n++) nets[n] = sigmoid_net(2, 3, 1, FANN_TRAIN_INCREMENTAL, 2, 1);
    double start = omp_get_wtime();
#pragma omp parallel for
    for (int n = 0; n < NETS; n++) {
        for (int step = 0; step < 4 * EPOCHS; step++) fann_train(nets[n], inputs[step % 4], &targets[step % 4]);
    }
    report("xor", "FANN on all cores", omp_get_wtime() - start);
    int right = 0;
    for (int i = 0; i < 4 * NETS; i++) right += (*fann_run(nets[i / 4], inputs[i % 4]) > 0.5f) == targets[i % 4];
    require(right > 3.6 * NETS, "most nets learn XOR");
}

static void epoch(const char *folder, size_t threads, const char *name) {
    enum { INPUTS = 484, OUTPUTS = 10 };
    size_t rows;
    float *pictures = load(folder, "pictures", &rows), *classes = load(folder, "pictures-classes", &rows);
    struct fann *nets[threads];
    struct fann_train_data *shares[threads];
    float before[threads];
    for (size_t t = 0; t < threads; t++) {
        size_t first = rows * t / threads, count = rows * (t + 1) / threads - first;
        nets[t] = sigmoid_net(INPUTS, 128, OUTPUTS, FANN_TRAIN_BATCH, 0.1f, 0.05f);
        require((shares[t] = fann_create_train(count, INPUTS, OUTPUTS)) != NULL, "allocating");
        for (size_t i = 0; i < count; i++) {
            memcpy(shares[t]->input[i], pictures + (first + i) * INPUTS, sizeof(float[INPUTS]));
            shares[t]->output[i][(int)classes[first + i]] = 1;
        }
    }
    double start = omp_get_wtime();
#pragma omp parallel for
    for (size_t t = 0; t < threads; t++) before[t] = fann_train_epoch(nets[t], shares[t]);
    report("mlp-epoch", name, omp_get_wtime() - start);
    for (size_t t = 0; t < threads; t++) {
        require(fann_test_data(nets[t], fann_subset_train_data(shares[t], 0, 500)) < before[t], "the error falls");
    }
}

int main(int argc, char **argv) {
    require(argc > 2, "usage: fann FOLDER WORKLOAD...");
    for (char **name = argv + 2; *name; name++) {
        if (strcmp(*name, "xor") == 0) {
            xor_nets();
        } else {
            epoch(argv[1], 1, "FANN");
            epoch(argv[1], omp_get_max_threads(), "FANN on all cores");
        }
    }
}
