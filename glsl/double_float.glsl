// Arithmetic on a value that is the sum of two floats, x and the much smaller y (Dekker, 1971). It keeps about 44 bits, and
// needs neither float64 nor a fused multiply-add. Special values are told by their bits, since drivers may assume that there are none.

vec2 exactSum(float a, float b) {
    precise float sum = a + b;
    precise float fromB = sum - a;
    precise float error = (a - (sum - fromB)) + (b - fromB);
    return vec2(sum, error);
}

vec2 plus(vec2 a, vec2 b) {
    vec2 high = exactSum(a.x, b.x);
    precise float low = high.y + (a.y + b.y);
    return exactSum(high.x, low);
}

float upperHalf(float a) { return uintBitsToFloat(floatBitsToUint(a) & 0xfffff000u); }

vec2 times(vec2 a, vec2 b) {
    float a1 = upperHalf(a.x), b1 = upperHalf(b.x);
    precise float a2 = a.x - a1, b2 = b.x - b1, high = a.x * b.x;
    precise float low = ((((a1 * b1 - high) + a1 * b2) + a2 * b1) + a2 * b2) + (a.x * b.y + a.y * b.x);
    return exactSum(high, low);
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
