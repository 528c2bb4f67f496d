#version 450
// Finds one over each row's length, as a double float and a power of two. A row of zeros gets 1.
#define ROWS_ACCESS
#include "matrix_rows.glsl"

layout(constant_id = 1) const uint PER_ITERATION = 1;

void main() {
    if (ITEM >= count) return;
    uint start = rowStart(ITEM), largest = 0;
    for (uint first = 0; first < features; first += PER_ITERATION) {
        UNROLLED(i, PER_ITERATION) largest = max(largest, valueBits(start, min(first + i, features - 1)) & ~SIGN);
    }
    int shift = 0;
    vec2 inverse = vec2(1, 0);
    if (largest != 0 && finite(largest)) {
        shift = -exponentOf(largest);
        vec2 squares = vec2(0);
        for (uint first = 0; first < features; first += PER_ITERATION) {
            UNROLLED(i, PER_ITERATION) {
                vec2 x = vec2(first + i < features ? shifted(valueBits(start, first + i), shift) : 0, 0);
                squares = plus(squares, times(x, x));
            }
        }
        vec2 root = vec2(inversesqrt(squares.x), 0); // Newton's step follows
        inverse = exactSum(root.x, 0.5 * root.x * plus(vec2(1, 0), -times(squares, times(root, root))).x);
    }
    uint place = lengthsStart + 3 * ITEM;
    rows[place] = floatBitsToUint(inverse.x);
    rows[place + 1] = floatBitsToUint(inverse.y);
    rows[place + 2] = uint(shift);
}
