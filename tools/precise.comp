#version 450
// Tests the optimiser for shaders.sh. Once the loop is unrolled, each of its 16 subtractions must still be marked NoContraction.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    [[unroll]] for (uint i = 0; i < 8; i++) {
        precise float deviation = (values[i] - values[8]) - values[9];
        values[10 + i] = deviation;
    }
}
