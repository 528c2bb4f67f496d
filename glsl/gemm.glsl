// What the kernels of a batched product C = A·B share. A is m×k and B is k×n, with any strides.
// A long k is cut into splits, which are summed by gemm_sum.
#include "stream.glsl"
#include "activation.glsl"

layout(constant_id = 1) const uint ACTIVATION = IDENTITY;
layout(constant_id = 2) const uint EPILOGUE = 0;
const uint PLAIN_SUM = 0;   // C = f(sum)
const uint ADD_BIAS = 1;    // C = f(sum + extra)
const uint TIMES_SLOPE = 2; // C = sum·f′, where f gave extra
const uint ACCUMULATE = 3;  // C += sum

layout(binding = 0) readonly buffer Left { float left[]; };
layout(binding = 1) readonly buffer Right { float right[]; };
layout(binding = 2) readonly buffer Extra { float extras[]; };
layout(binding = 3) buffer Result { float result[]; };

struct View { uint offset, row, col, batch; };

layout(push_constant) uniform Push {
    uint firstGroup;
    uint m, n, k;
    uint storedRows; // of A. A row after them is all ones, which gives the biases' gradient
    uint depth;      // of one split
    uint splits;
    uint batches;
    View a, b, extra, c;
};

uint at(View v, uint batch, uint row, uint col) { return v.offset + batch * v.batch + row * v.row + col * v.col; }

// Other is the value of extra, or of C for ACCUMULATE.
float finish(float sum, float other) {
    return EPILOGUE == TIMES_SLOPE ? timesSlope(ACTIVATION, sum, other) : activate(ACTIVATION, EPILOGUE == PLAIN_SUM ? sum : sum + other);
}

// Each split has a matrix of its own in C.
void storeResult(uint matrix, uint row, uint col, float sum) {
    if (row >= m || col >= n) return;
    uint place = at(c, matrix, row, col);
    result[place] = finish(sum, EPILOGUE == PLAIN_SUM ? 0 : EPILOGUE == ACCUMULATE ? result[place] : extras[at(extra, matrix, row, col)]);
}

// A workgroup's part of the product.
struct Tile { uint matrix, batch, row, col, from, to; };

Tile findTile(uint rows, uint cols) {
    uint across = (n + cols - 1) / cols, tiles = across * ((m + rows - 1) / rows);
    uint matrix = GROUP / tiles, tile = GROUP % tiles, from = matrix % splits * depth;
    return Tile(matrix, matrix / splits, tile / across * rows, tile % across * cols, from, min(k, from + depth));
}
