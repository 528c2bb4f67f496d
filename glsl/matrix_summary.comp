#version 450
// An invocation sums one column over one segment of a matrix's rows. The host joins the segments.
#include "stream.glsl"
#include "double_float.glsl"

// The sums are of (x − origin)·2^shift, which neither overflows nor vanishes when it is squared.
struct Summary { vec2 sum, squares; uint least, greatest, origin; int shift; };

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Summaries { Summary summaries[]; };

layout(push_constant) uniform Push { uint firstGroup, rows, cols, segmentRows; };

// Turns a float's bits into an integer of the same order, and back: a comparison of floats may flush denormals.
int ordered(int bits) { return bits ^ (bits >> 31 & 0x7fffffff); }

void main() {
    uint from = ITEM / cols * segmentRows, to = min(rows, from + segmentRows), col = ITEM % cols;
    if (from >= rows) return;
    uint origin = values[from * cols + col];
    int least = ordered(int(origin)), greatest = least;
    for (uint row = from; row < to; row++) {
        int key = ordered(int(values[row * cols + col]));
        least = min(least, key);
        greatest = max(greatest, key);
    }
    Summary s = Summary(vec2(0), vec2(0), uint(ordered(least)), uint(ordered(greatest)), origin, 0);
    s.shift = -exponentOf(max(1, max(s.least & ~SIGN, s.greatest & ~SIGN)));
    float start = shifted(origin, s.shift);
    for (uint row = from; row < to; row++) {
        vec2 difference = exactSum(shifted(values[row * cols + col], s.shift), -start);
        s.sum = plus(s.sum, difference);
        s.squares = plus(s.squares, times(difference, difference));
    }
    summaries[ITEM] = s;
}
