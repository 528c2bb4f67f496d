#version 450
// Adds a number that float32 would lose, and takes the first away again.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    precise double sum = double(values[0]) + double(values[1]) - double(values[2]);
    values[0] = float(sum);
}
