#version 450
// Marks each row under its winner.
#include "stream.glsl"
#include "som_marks.glsl"

layout(binding = 0) readonly buffer Found { uvec2 found[]; }; // (distance, unit)
layout(binding = 1) buffer Marks { uint marks[]; };

layout(push_constant) uniform Push { MARK_LAYOUT; };

void main() {
    if (ITEM >= rowCount) return;
    uint unit = min(found[ITEM].y, units - 1); // weights that have overflowed give no winner
    if (atomicOr(MARKS(unit, ITEM / 32), 1u << ITEM % 32) == 0) atomicOr(SUMMARY(unit, ITEM / 1024), 1u << ITEM / 32 % 32);
}
