// The two steps of kernel.Vision.Locate, on a level from 0 to 255 for each pixel.
#include "stream.glsl"
#include "reduce.glsl"

layout(binding = 0) readonly buffer Levels { uint levels[]; };
layout(binding = 1) buffer Peaks { Indexed peaks[]; }; // each with the negative of its box's sum

layout(push_constant) uniform Push {
    uint firstGroup;
    int width, height, reach;
    uint perLane, peakCount;
};

const int THRESHOLD = 128;

int levelAt(int x, int y) { return x < 0 || y < 0 || x >= width || y >= height ? 0 : int(levels[y * width + x]); }

TREE_REDUCE(highest, Indexed, lower, LANES, 1)
