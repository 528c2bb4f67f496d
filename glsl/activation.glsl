const uint IDENTITY = 0, RELU = 1, SIGMOID = 2, TANH = 3;

float sigmoid(float x) { return 1 / (1 + exp(-clamp(x, -60, 60))); }

// The built-in tanh gives NaN for large values on some drivers.
float activate(uint f, float x) {
    return f == RELU ? max(x, 0) : f == SIGMOID ? sigmoid(x) : f == TANH ? 2 * sigmoid(2 * x) - 1 : x;
}

// x times f′, where f gave y.
float timesSlope(uint f, float x, float y) {
    return f == RELU ? (y > 0 ? x : 0) : f == SIGMOID ? x * y * (1 - y) : x * (1 - y * y);
}
