// What the kernels that make patterns from some rows of a matrix share.
#include "stream.glsl"
#include "double_float.glsl"

layout(binding = 0) readonly buffer Values { uint values[]; };
// The list of rows if there is one, then each pattern's tail if there are tails, then three words for each one's inverse length.
layout(binding = 1) ROWS_ACCESS buffer Rows { uint rows[]; };

layout(push_constant) uniform Push {
    uint firstGroup, count, features, stride;
    uint firstRow;                // without a list
    uint tailStart, lengthsStart; // in rows
    uint firstPattern;            // in the output
    uint grid;
};

uint rowStart(uint pattern) { return features * (tailStart > 0 ? rows[pattern] : firstRow + pattern); }
