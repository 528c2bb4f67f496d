// For the kernels that consume rankings.
#define RANKINGS_ACCESS readonly
#define STATE_ACCESS coherent
#include "art_round.glsl"

// The ranking over all slices for one place in the block.
Ranking gather(uint place) {
    Ranking r = rankings[place];
    for (uint slice = 1; slice < slices; slice++) r = merge(r, rankings[slice * blockSize + place]);
    return r;
}
