#version 450
// Online training, with the winner found by subgroups: two barriers a step, where a tree has up to eleven.
// Subgroups may be of any size, and need not be full.
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "som_online.glsl"

shared Indexed subgroupsBest[LANES];

// A sum is never negative, so its bits are in its order.
Indexed subgroupLowest(Indexed best) {
    uint bits = best.index == NO_INDEX ? ~0u : floatBitsToUint(best.value), least = subgroupMin(bits);
    return Indexed(uintBitsToFloat(least == ~0u ? 0 : least), subgroupMin(bits == least ? best.index : NO_INDEX));
}

Indexed workgroupLowest(Indexed best) {
    best = subgroupLowest(best);
    if (gl_NumSubgroups == 1) return best;
    if (subgroupElect()) subgroupsBest[gl_SubgroupID] = best;
    barrier();
    uint members = subgroupAdd(1u);
    for (uint i = subgroupExclusiveAdd(1u); i < gl_NumSubgroups; i += members) best = lower(best, subgroupsBest[i]);
    barrier();
    return subgroupLowest(best);
}
