#version 450
// Moves the cursor past a run of rows, or to the next round.
#include "stream.glsl"
#include "mlp_cursor.glsl"

layout(binding = 0) buffer Progress { Cursor cursor; };

layout(push_constant) uniform Push { uint firstGroup, rows, period, steps, rounds; };

const uint LAST_STEP = 1 << 20; // the corrections have long been 1

// 1 − exp(−x), which would cancel for a small x.
float approach(float x) { return x > 0.25 ? 1 - exp(-min(x, 80)) : x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4 * (1 - x / 5 * (1 - x / 6))))); }

void main() {
    if (ITEM > 0) return;
    float t = float(cursor.step + 1);
    cursor = Cursor((cursor.row + rows) % period, min(cursor.step + steps, LAST_STEP), cursor.round + rounds,
                    approach(t * 0.105360516), approach(t * 0.00100050033)); // −ln 0.9 and −ln 0.999
}
