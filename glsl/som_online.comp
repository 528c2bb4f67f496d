#version 450
// Online training, with the winner found in shared memory.
#include "som_online.glsl"

TREE_REDUCE(treeLowest, Indexed, lower, LANES, 1)

Indexed workgroupLowest(Indexed best) { return treeLowest(best, LANE, LANE); }
