#version 450
// An invocation sums one column over one segment of a matrix's rows. The host joins the segments.
#include "stream.glsl"
#include "double_float.glsl"

// The sums are of (x − origin)·2^shift, which neither overflows nor vanishes when it is squared.
struct Summary { vec2 sum, squares; uint least, greatest, origin; int shift; };

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Summaries { Summary summaries[]; };
// Segment i has the places [words[i], words[i + 1]). A place is a row, unless a list of rows starts at words[listStart].
layout(binding = 2) readonly buffer Words { uint words[]; };

layout(push_constant) uniform Push { uint firstGroup, segments, cols, listStart; };

// Turns a float's bits into an integer of the same order, and back: a comparison of floats may flush denormals.
int ordered(int bits) { return bits ^ (bits >> 31 & 0x7fffffff); }

uint valueAt(uint place) { return values[(listStart == 0 ? place : words[listStart + place]) * cols + ITEM % cols]; }

void main() {
    if (ITEM / cols >= segments) return;
    uint from = words[ITEM / cols], to = words[ITEM / cols + 1], origin = valueAt(from);
    int least = ordered(int(origin)), greatest = least;
    for (uint place = from; place < to; place++) {
        int key = ordered(int(valueAt(place)));
        least = min(least, key);
        greatest = max(greatest, key);
    }
    Summary s = Summary(vec2(0), vec2(0), uint(ordered(least)), uint(ordered(greatest)), origin, 0);
    s.shift = -exponentOf(max(1, max(s.least & ~SIGN, s.greatest & ~SIGN)));
    float start = shifted(origin, s.shift);
    for (uint place = from; place < to; place++) {
        vec2 difference = exactSum(shifted(valueAt(place), s.shift), -start);
        s.sum = plus(s.sum, difference);
        s.squares = plus(s.squares, times(difference, difference));
    }
    summaries[ITEM] = s;
}
