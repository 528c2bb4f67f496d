// Sums with no rounding: integers of 448 bits, in units of 2⁻²⁹⁸ for squares and 2⁻¹⁴⁹ for Manhattan. They are made
// from the floats' bits, so nothing that a driver does to floating point reaches them. A workgroup has LANES such
// sums, and any lane can add to any of them.
const uint LIMBS = 14;

shared uint limbs[LIMBS * LANES];
shared int carries[LIMBS * LANES]; // out of each limb

void clearExact(uint sum) {
    UNROLLED(i, LIMBS) {
        limbs[i * LANES + sum] = 0;
        carries[i * LANES + sum] = 0;
    }
}

// Adds or subtracts a·b·2^shift.
void addProduct(uint sum, uint a, uint b, uint shift, bool subtract) {
    uint high, low, s = shift % 32;
    umulExtended(a, b, high, low);
    uvec3 parts = uvec3(low << s, high << s | low >> 1 >> (31 - s), high >> 1 >> (31 - s));
    UNROLLED(i, 3) {
        uint at = (shift / 32 + i) * LANES + sum, part = parts[i];
        if (part == 0) continue;
        uint old = atomicAdd(limbs[at], subtract ? -part : part);
        if (subtract ? old < part : old + part < part) atomicAdd(carries[at], subtract ? -1 : 1);
    }
}

void addExactTerm(uint sum, uint xBits, uint wBits) {
    uvec2 a = split(max(xBits << 1, wBits << 1) >> 1), b = split(min(xBits << 1, wBits << 1) >> 1);
    bool sameSign = int(xBits ^ wBits) >= 0, squares = metric != MANHATTAN;
    if (a.y - b.y <= 7) { // the difference fits a word
        uint aligned = a.x << (a.y - b.y);
        a = uvec2(sameSign ? aligned - b.x : aligned + b.x, b.y);
        b.x = 0;
    }
    addProduct(sum, a.x, squares ? a.x : 1, squares ? 2 * a.y : a.y, false);
    if (b.x == 0) return;
    addProduct(sum, b.x, squares ? a.x : 1, squares ? a.y + b.y + 1 : b.y, sameSign);
    if (squares) addProduct(sum, b.x, b.x, 2 * b.y, false);
}

// A key orders rows: the sum's limbs from the highest, and then the row.
struct Key { uvec2 words[8]; };

// Also gives the sum cut to a word: the count of its bits, above the 23 that follow the first.
Key keyOf(uint sum, uint row, out uint brief) {
    Key key;
    uint below = 0, top = 0, next = 0, topLimb = 0;
    int carry = 0;
    UNROLLED(i, LIMBS) {
        uint old = limbs[i * LANES + sum], limb = old + uint(carry);
        carry = carries[i * LANES + sum] + (carry < 0 ? -int(limb > old) : int(limb < old));
        key.words[(LIMBS - 1 - i) / 2][(LIMBS - 1 - i) % 2] = limb;
        top = limb != 0 ? limb : top;
        next = limb != 0 ? below : next;
        topLimb = limb != 0 ? i : topLimb;
        below = limb;
    }
    key.words[7] = uvec2(row, 0);
    uint first = findMSB(top | 1), leading = top << (31 - first) | next >> 1 >> first;
    brief = top == 0 ? 0 : (32 * topLimb + first + 1) << 23 | leading >> 8 & 0x7fffff;
    return key;
}

bool precedes(Key a, Key b) {
    bool before = false;
    UNROLLED(i, 8) {
        uvec2 p = a.words[7 - i], q = b.words[7 - i];
        before = p.x != q.x ? p.x < q.x : p.y != q.y ? p.y < q.y : before;
    }
    return before;
}

int exponentOf(uint brief) { return int(brief >> 23) - (metric == MANHATTAN ? 150 : 299); }
float mantissaOf(uint brief) { return uintBitsToFloat(brief & 0x7fffff | 0x3f800000); }

// At least the sum.
float limitOf(uint brief) { return ldexp(1.000001 * mantissaOf(brief), clamp(exponentOf(brief), -126, 126)); }

float distanceOf(uint brief) { return brief == 0 ? 0 : distanceOf(metric, mantissaOf(brief), exponentOf(brief)); }
