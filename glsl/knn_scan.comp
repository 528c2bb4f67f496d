#version 450
// Each query's nearest rows in each of some segments. A long list takes several passes,
// and each looks only beyond the last neighbour that the one before found.
#include "stream.glsl"

layout(constant_id = 5) const uint LIST_LENGTH = 1;
#include "knn.glsl"

layout(push_constant) uniform Push {
    uint firstGroup, queryCount;
    uint firstRow, endRow, segmentRows, chunkStart;
    uint found, k;
};

#include "scan.glsl"

layout(binding = 2) readonly buffer Results { Neighbor results[]; };
layout(binding = 3) writeonly buffer Partials { Neighbor partials[]; };

Neighbor lists[HELD * LIST_LENGTH], last[HELD];

void accumulate(uint held, uint row, float squared) {
    bool beyond = squared > last[held].squared || (squared == last[held].squared && chunkStart + row > last[held].row);
    INSERT(lists, held * LIST_LENGTH, Neighbor(beyond ? squared : MAX_DISTANCE, chunkStart + row))
}

void main() {
    UNROLLED(i, HELD * LIST_LENGTH) lists[i] = NO_NEIGHBOR;
    UNROLLED(h, HELD) {
        last[h] = Neighbor(-1, 0);
        if (found > 0) last[h] = results[queryOf(h) * k + found - 1];
    }
    uint from = firstRow + segmentOfGroup() * segmentRows;
    scan(from, min(endRow, from + segmentRows));
    UNROLLED(h, HELD) UNROLLED(i, LIST_LENGTH) {
        if (placeOf(h) < queryCount) partials[(segmentOfGroup() * LIST_LENGTH + i) * queryCount + placeOf(h)] = lists[h * LIST_LENGTH + i];
    }
}
