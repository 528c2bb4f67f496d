// The steps that kernel.Optimizer defines.
const uint SGD = 0, ADAM = 1, RPROP = 2, NESTEROV = 3;

// Returns the weight and the optimizer's two numbers, after a step. Adam's rate is already corrected.
vec3 optimize(uint optimizer, vec3 state, float g, float rate, float momentum) {
    float w = state.x, a = state.y, b = state.z;
    if (optimizer == ADAM) {
        a += 0.1 * (g - a);
        b += 0.001 * (g * g - b);
        return vec3(w - rate * a / (sqrt(b) + 1e-8), a, b);
    }
    if (optimizer == RPROP) {
        float agreement = sign(g) * a;
        a = agreement < 0 ? 0 : sign(g);
        b = clamp(b * (agreement > 0 ? 1.2 : agreement < 0 ? 0.5 : 1), 1e-6, 50);
        return vec3(w - b * a, a, b);
    }
    if (momentum == 0) return vec3(w - rate * g, a, b);
    a = momentum * a + g;
    return vec3(w - rate * (optimizer == NESTEROV ? momentum * a + g : a), a, b);
}
