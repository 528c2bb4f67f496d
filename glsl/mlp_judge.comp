#version 450
// Applies kernel.MLPRounds' early stopping to the round's losses, and chooses the nets to keep.
// Losses are compared by their bits, since drivers may assume that there is no NaN, and may flush denormals.
#include "stream.glsl"
#include "mlp_cursor.glsl"

struct Standing { uint best, roundsLeft; };

layout(binding = 0) readonly buffer Progress { Cursor cursor; };
layout(binding = 1) readonly buffer Means { uint means[]; };
layout(binding = 2) buffer Standings { Standing standings[]; };
layout(binding = 3) writeonly buffer Chosen { uint chosen[]; };

layout(push_constant) uniform Push { uint firstGroup, nets, patience, maxLoss; };

void main() {
    if (ITEM >= nets) return;
    uint loss = means[2 * cursor.round * nets + ITEM], validation = means[(2 * cursor.round + 1) * nets + ITEM];
    Standing now = standings[ITEM];
    bool running = now.roundsLeft > 0 && max(loss, validation) < maxLoss, improved = running && validation < now.best;
    standings[ITEM] = improved ? Standing(validation, patience) : Standing(now.best, running ? now.roundsLeft - 1 : 0);
    chosen[ITEM] = uint(improved);
}
