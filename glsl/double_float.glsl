// Arithmetic on a value that is the sum of two floats, x and the much smaller y (Dekker, 1971). It keeps about 44 bits, and
// needs neither float64 nor a fused multiply-add. Special values are told by their bits, since drivers may assume that there are none.

// These round once, and are never regrouped with their neighbours. The first operand must be exact, since it may be fused.
float added(float a, float b) { return opaque(a + opaque(b)); }
float less(float a, float b) { return added(a, -b); }

vec2 exactSum(float a, float b) {
    float sum = added(a, b), fromB = less(sum, a);
    return vec2(sum, added(less(a, less(sum, fromB)), less(b, fromB)));
}

vec2 plus(vec2 a, vec2 b) {
    vec2 high = exactSum(a.x, b.x);
    return exactSum(high.x, added(high.y, a.y + b.y));
}

float upperHalf(float a) { return uintBitsToFloat(floatBitsToUint(a) & 0xfffff000u); }

vec2 times(vec2 a, vec2 b) {
    float a1 = upperHalf(a.x), b1 = upperHalf(b.x), a2 = less(a.x, a1), b2 = less(b.x, b1), high = opaque(a.x * b.x);
    float lost = added(added(added(less(a1 * b1, high), a1 * b2), a2 * b1), a2 * b2);
    return exactSum(high, added(lost, a.x * b.y + a.y * b.x));
}

const uint SIGN = 0x80000000u, INFINITY_BITS = 0x7f800000u;

bool finite(uint bits) { return (bits & ~SIGN) < INFINITY_BITS; }

// The power of two at or below the size of a value that is not 0. It may be denormal.
int exponentOf(uint bits) {
    uint size = bits & ~SIGN;
    return size < 0x800000u ? findMSB(size) - 149 : int(size >> 23) - 127;
}

// A finite value times 2^shift. A denormal result becomes 0, and one that is too large the greatest float.
float shifted(uint bits, int shift) {
    uint size = bits & ~SIGN, fraction = (size < 0x800000u ? floatBitsToUint(float(size)) : size) & 0x7fffffu;
    int exponent = exponentOf(bits) + shift + 127;
    size = size == 0 || exponent < 1 ? 0 : exponent > 254 ? INFINITY_BITS - 1 : uint(exponent) << 23 | fraction;
    return uintBitsToFloat(bits & SIGN | size);
}
