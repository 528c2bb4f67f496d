#version 450
// Adds the rows that each unit won to its running mean, in the rows' order. Each slice of a batch has means of its own.
// Sums are taken about the mean so far, or the first row, and so do not cancel far from the origin.
#include "stream.glsl"
#include "som_marks.glsl"

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) readonly buffer Marks { uint marks[]; };
layout(binding = 2) buffer Means { vec4 means[]; };
layout(binding = 3) buffer Counts { uint counts[]; }; // one for each quad, so that no two lanes share one

layout(push_constant) uniform Push {
    MARK_LAYOUT;
    uint quads, slices;
};

void main() {
    uint q = ITEM % quads, unit = ITEM / quads % units, slice = ITEM / quads / units;
    if (slice >= slices) return;
    uint earlier = counts[ITEM], count = earlier;
    vec4 origin = earlier > 0 ? means[ITEM] : vec4(0), sum = vec4(0);
    for (uint summary = slice; summary < SUMMARY_WORDS; summary += slices) {
        uint words = SUMMARY(unit, summary), word = 0, bits = 0;
        while ((words | bits) != 0) {
            if (bits == 0) {
                word = 32 * summary + findLSB(words);
                words &= words - 1;
                bits = MARKS(unit, word);
            }
            vec4 x = rows[(32 * word + findLSB(bits)) * quads + q];
            bits &= bits - 1;
            if (count++ == 0) origin = x;
            sum += x - origin;
        }
    }
    if (count == earlier) return;
    means[ITEM] = origin + sum / count;
    counts[ITEM] = count;
}
