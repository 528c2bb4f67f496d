#version 450
// Adds up a product's splits, in order, and finishes each result. They come in as A.
#include "gemm.glsl"

void main() {
    uint matrix = ITEM / (m * n), place = ITEM % (m * n);
    if (matrix >= batches) return;
    float sum = 0;
    for (uint split = 0; split < splits; split++) sum += left[(matrix * splits + split) * m * n + place];
    storeResult(matrix, place / n, place % n, sum);
}
