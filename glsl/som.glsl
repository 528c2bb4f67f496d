// What the kernels of a self-organizing map share. A pattern or a unit is `quads` vec4s.
#include "stream.glsl"
#include "metric.glsl"

// For cosine, the sum is |x̂ − ŵ|², and a zero vector counts as a right angle.
const float RIGHT_ANGLE = 2;

// The squares of a short vector underflow, so its length is taken from 2⁹⁰ times its values.
const float SHORT_SQUARES = 1.0 / (1 << 30) / (1 << 30) / (1 << 20);

// 2⁹⁰·v for |v| < 2⁻⁴⁰, from the bits, since a driver may flush a denormal.
vec4 magnified(vec4 v) {
    uvec4 bits = floatBitsToUint(v), size = min(bits & 0x7fffffff, 87u << 23);
    vec4 result = mix(uintBitsToFloat(size + (90u << 23)), vec4(size) * uintBitsToFloat(68u << 23), lessThan(size, uvec4(1 << 23)));
    return uintBitsToFloat(floatBitsToUint(result) | bits & 0x80000000u);
}

// One quad's share of a vector's squares: plain, and magnified.
vec2 squaresOf(vec4 v) { return vec2(dot(v, v), dot(magnified(v), magnified(v))); }

// One quad of v̂, given the sum of all squaresOf. It is 0 for a zero vector.
vec4 directionOf(vec4 v, vec2 squares) {
    if (squares.x >= SHORT_SQUARES) return v * inversesqrt(squares.x);
    return squares.y > 0 ? magnified(v) * inversesqrt(squares.y) : vec4(0);
}
