// What the kernels that make patterns from some rows of a matrix share.
#include "stream.glsl"
#include "double_float.glsl"

layout(binding = 0) readonly buffer Values { uint values[]; };
// The list of rows if there is one, then each pattern's tail if there are tails, then three words for each one's inverse length.
layout(binding = 1) ROWS_ACCESS buffer Rows { uint rows[]; };

// A scaled value is (x·2^shift − offset)·factor, where the factor is from 1 to 2. The offset is three floats, which hold
// all of a float64, since its leading digits may cancel.
struct Column { vec2 factor, offsetRest; float offset; int shift; uint isConstant, constantBits; };
layout(binding = 2) readonly buffer Columns { Column columns[]; };

layout(push_constant) uniform Push {
    uint firstGroup, count, features, stride;
    uint firstRow;                // without a list
    uint tailStart, lengthsStart; // in rows
    uint firstPattern;            // in the output
    uint grid;
};

uint rowStart(uint pattern) { return features * (tailStart > 0 ? rows[pattern] : firstRow + pattern); }

// Reads a feature of the row that begins at start. A constant takes the place of any finite value.
uint valueBits(uint start, uint feature) {
    uint bits = values[start + feature];
    return columns[feature].isConstant != 0 && finite(bits) ? columns[feature].constantBits : bits;
}
