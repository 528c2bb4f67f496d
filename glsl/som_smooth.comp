#version 450
// One axis of the batch update. A cell is a mean and the logarithm of its weight, since
// float32 cannot hold the far tail of a Gaussian, which decides an empty region's units.
//
// The pass along rows writes a cell for each place that a unit of any row may lie under:
// on a hexagonal lattice, every half column. The pass down columns writes the weights.
#include "stream.glsl"
#include "som_lattice.glsl"

layout(constant_id = 3) const bool ALONG_ROWS = true;

layout(binding = 0) readonly buffer Means { vec4 means[]; };
layout(binding = 1) readonly buffer Logs { float logs[]; };
layout(binding = 2) writeonly buffer NewMeans { vec4 newMeans[]; };
layout(binding = 3) writeonly buffer NewLogs { float newLogs[]; };

layout(push_constant) uniform Push {
    uint firstGroup, cells, quads;
    int width;
    int height;
    int reach; // in half columns or in rows
    float decay;
    float minLog; // below it, the weight counts as zero
};

const float EMPTY = -1e30;
const int PER_COLUMN = HEXAGONAL ? 2 : 1;

int x, y, place; // of this invocation's cell; place is in half columns

int axisReach() { return ALONG_ROWS ? (reach + 1) / 2 : reach; }

// The logarithm of tap i's weight, and its cell.
float tap(int i, out uint cell) {
    int d;
    if (ALONG_ROWS) {
        int other = placeAround(i, x, axisReach(), width);
        d = axisDistance(halfSteps(other, y, height), place, 2 * width);
        cell = y * width + other;
    } else {
        int other = placeAround(i, y, axisReach(), height);
        d = axisDistance(other, y, height);
        cell = other * width * PER_COLUMN + place * PER_COLUMN / 2;
    }
    return d <= reach ? logs[cell] - decay * (d * d) : EMPTY;
}

void main() {
    uint item = ITEM, q = item % quads, own = item / quads;
    if (own >= cells) return;
    uint across = ALONG_ROWS ? width * PER_COLUMN : width;
    y = int(own / across);
    place = ALONG_ROWS ? int(own % across) * 2 / PER_COLUMN : halfSteps(int(own % across), y, height);
    x = place / 2;

    int taps = countAround(axisReach(), ALONG_ROWS ? width : height);
    float highest = EMPTY;
    uint heaviest = 0, cell;
    for (int i = 0; i < taps; i++) {
        float weight = tap(i, cell);
        if (weight > highest) {
            highest = weight;
            heaviest = cell;
        }
    }
    float logTotal = EMPTY;
    if (highest > EMPTY) {
        vec4 origin = means[heaviest * quads + q], sum = vec4(0);
        float shares = 0;
        for (int i = 0; i < taps; i++) {
            float relative = tap(i, cell) - highest;
            if (relative > -40) {
                float share = exp(relative);
                sum += share * (means[cell * quads + q] - origin);
                shares += share;
            }
        }
        logTotal = highest + log(shares);
        if (ALONG_ROWS || logTotal > minLog) newMeans[item] = origin + sum / shares;
    }
    if (ALONG_ROWS && q == 0) newLogs[own] = logTotal;
}
