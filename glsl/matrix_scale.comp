#version 450
// Scales and pads rows of a matrix, as kernel.Scaled describes, or only checks them. An invocation makes one value.
#define ROWS_ACCESS readonly
#include "matrix_rows.glsl"

layout(constant_id = 1) const bool UNIT = false;
layout(constant_id = 2) const bool ON_GRID = false;
// The output is then two words that start at 0: the complement of the first bad value's place, and a count of those clamped.
layout(constant_id = 3) const bool CHECK = false;

layout(binding = 3) buffer Output { uint patterns[]; };

const float MAX_VALUE = 1e15;

vec2 scale(uint bits, Column c, uint pattern) {
    if (UNIT) {
        uint place = lengthsStart + 3 * pattern;
        c.factor = times(c.factor, uintBitsToFloat(uvec2(rows[place], rows[place + 1])));
        c.shift += int(rows[place + 2]);
    }
    float x = shifted(bits, c.shift);
    precise float rough = 0.5 * x - 0.5 * c.offset; // which cannot overflow
    return abs(rough) > MAX_VALUE ? vec2(rough, 0) : times(plus(exactSum(x, -c.offset), -c.offsetRest), c.factor);
}

// Rounds half up. No grid has more than 2³⁰ steps.
int nearestStep(vec2 v) {
    if (abs(v.x) > 1.5e9) return v.x > 0 ? 1500000000 : -1;
    vec2 whole = floor(v + 0.25); // so that what is left of a small negative part stays small, and exact
    precise float rest = (v.x - whole.x) + (v.y - whole.y);
    return int(whole.x) + int(whole.y) + int(rest >= 0.5) + int(rest >= 1.5) - int(rest < -0.5); // from 2²² on, adding ¼ may round up
}

void main() {
    if (ITEM >= count * stride) return;
    uint pattern = ITEM / stride, feature = ITEM % stride, place = firstPattern * stride + ITEM, result = 0;
    if (feature < features) {
        uint bits = valueBits(rowStart(pattern), feature);
        vec2 v = scale(finite(bits) ? bits : 0, columns[feature], pattern);
        if (!finite(bits) || !ON_GRID && abs(v.x) > MAX_VALUE) {
            if (CHECK) atomicMax(patterns[0], ~place);
        } else if (ON_GRID) {
            int step = nearestStep(v);
            result = uint(clamp(step, 0, int(grid)));
            if (CHECK && int(result) != step) atomicAdd(patterns[1], 1);
        } else {
            result = floatBitsToUint(v.x);
        }
    } else if (lengthsStart > tailStart) {
        result = rows[tailStart + pattern * (stride - features) + feature - features];
    }
    if (!CHECK) patterns[place] = result;
}
