#version 450
// For a small k, an invocation for each query. It takes the rows whose entries are within the error of the k-th lowest,
// measures them in 64-bit fixed point, a chunk in each dispatch, and orders them. That is exact unless a value has bits
// below the unit. If such bits could change the order, or a row might be missing, it leaves the query to nearest_rank.
#include "nearest.glsl"

layout(constant_id = 1) const uint PLACES = 4; // more than k

layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Rows { uvec4 rows[]; };
layout(binding = 2) buffer Lists { int lists[]; };
layout(binding = 3) buffer Found { uint found[]; }; // k of (distance, row) for each query, and then the candidates

layout(push_constant) uniform Push {
    SEARCH;
    bool measure;  // false if that would take too many iterations
    bool rowsOnly; // the distances are not wanted
};

// A candidate is its sum's high and low words, and 2·row + 1 if that sum is inexact or 2·row if not. Later chunks'
// dispatches find the candidates here, after what chooseCandidates returned.
#define KEPT(word) found[(2 * k + (word)) * queryCount + ITEM]
#define CANDIDATE(place, word) KEPT(4 + 3 * (place) + (word))

struct Choice {
    uint count;
    int unlisted; // no other row's entry is below it, unless that row is past the limit
    int unit;     // of the fixed point, as a power of two: every difference is below 2³¹ units
    float limit;
};

void answer(uint rank, float distance, uint row) {
    found[2 * (ITEM * k + rank)] = floatBitsToUint(distance);
    found[2 * (ITEM * k + rank) + 1] = row;
}

ivec2 lowest[PLACES]; // (entry, row)

// Returns an entry that no row is below unless it is in lowest.
int mergeLists() {
    int unlisted = NO_ENTRY;
    UNROLLED(i, PLACES) lowest[i] = ivec2(NO_ENTRY, 0);
    uint block = 0, chunkStart = 0;
    for (uint list = 0; list < chunks * blocks; list++) {
        for (uint d = 0; d < depth; d++) {
            int entry = ENTRY(list, d, ITEM);
            if (entry >= lowest[PLACES - 1].x) break;
            ivec2 moving = ivec2(entry, chunkStart + block + (entry & indexMask) * blocks);
            UNROLLED(i, PLACES) {
                ivec2 here = lowest[i];
                lowest[i] = moving.x < here.x ? moving : here;
                moving = moving.x < here.x ? here : moving;
            }
            if (d + 1 == depth && block + depth * blocks < chunkRows) unlisted = min(unlisted, entry);
        }
        block = block + 1 == blocks ? 0 : block + 1;
        chunkStart += block == 0 ? chunkRows : 0;
    }
    return min(unlisted, lowest[PLACES - 1].x);
}

Choice chooseCandidates() {
    int unlisted = mergeLists(), kth = 0, highest = 0, exponent;
    UNROLLED(i, PLACES) kth = i < k ? lowest[i].x : kth;
    float limit = LIMIT_OF(kth, ITEM);
    int last = LAST_ENTRY(limit);
    uint count = 0;
    UNROLLED(i, PLACES) {
        highest = lowest[i].x <= last ? lowest[i].x : highest;
        count += uint(lowest[i].x <= last);
    }
    frexp(1.001 * LIMIT_OF(highest, ITEM), exponent);
    return Choice(count, unlisted, (metric == MANHATTAN ? exponent : (exponent + 1) >> 1) - 31, limit);
}

// A value in units, cut toward zero, modulo 2³². So a small difference of large values is still right.
uint fixedPoint(uint bits, int unit, inout uint dropped) {
    uvec2 parts = split(bits);
    int shift = int(parts.y) - 149 - unit;
    uint right = clamp(-shift, 0, 31), size = shift > 31 ? 0 : parts.x >> right << clamp(shift, 0, 31);
    dropped |= parts.x & ((1u << right) - 1);
    return int(bits) < 0 ? -size : size;
}

uvec3 measured(uint row, int unit) {
    uint high = 0, low = 0, inexact = 0;
    for (uint q = 0; q < QUADS; q++) {
        uvec4 x = queries[ITEM * QUADS + q], w = rows[(row - chunk * chunkRows) * QUADS + q];
        x = mix(x, w, equal(x, uvec4(GAP)));
        UNROLLED(c, 4) {
            uint dropped = 0, apart = abs(int(fixedPoint(x[c], unit, dropped) - fixedPoint(w[c], unit, dropped))), termHigh, termLow, carry;
            umulExtended(apart, metric == MANHATTAN ? 1 : apart, termHigh, termLow);
            low = uaddCarry(low, termLow, carry);
            high += termHigh + carry;
            inexact |= x[c] == w[c] ? 0 : dropped;
        }
    }
    return uvec3(high, low, 2 * row + uint(inexact != 0));
}

float sumOf(uvec3 candidate) { return candidate.x * 4294967296.0 + candidate.y; }

float gapBetween(uvec3 lower, uvec3 higher) {
    uint borrow, low = usubBorrow(higher.y, lower.y, borrow);
    return sumOf(uvec3(higher.x - lower.x - borrow, low, 0));
}

// The most that dropped bits can move a sum. Each difference is off by less than 2, and Σ|difference| ≤ √(n·sum).
float slackOf(float sum) { return 1.001 * (metric == MANHATTAN ? 2.0 * features : 4 * (sqrt(features * sum) + features)); }

uvec3 nearest[PLACES];

void rank(uvec3 moving) {
    UNROLLED(i, PLACES) {
        uvec3 here = nearest[i];
        bool before = moving.x != here.x ? moving.x < here.x : moving.y != here.y ? moving.y < here.y : moving.z < here.z;
        nearest[i] = before ? moving : here;
        moving = before ? here : moving;
    }
}

void measureCandidates(Choice choice) {
    UNROLLED(i, PLACES) nearest[i] = uvec3(~0u);
    for (uint place = 0; place < choice.count; place++) {
        uvec3 candidate = uvec3(0, 0, 2 * lowest[0].y);
        UNROLLED(i, PLACES - 1) lowest[i].y = lowest[i + 1].y;
        for (uint word = 0; word < 3 && chunk > 0; word++) candidate[word] = CANDIDATE(place, word);
        if (candidate.z / 2 - chunk * chunkRows < chunkRows) candidate = measured(candidate.z / 2, choice.unit);
        for (uint word = 0; word < 3 && chunk + 1 < chunks; word++) CANDIDATE(place, word) = candidate[word];
        rank(candidate);
    }
}

// Writes the k nearest candidates, and reports whether their order and their distances are certain. It lowers
// the limit to the k-th's sum, which no longer has the first pass's error in it.
bool answerMeasured(inout Choice choice) {
    int exponent = metric == MANHATTAN ? choice.unit : 2 * choice.unit;
    bool certain = true;
    uvec3 previous = uvec3(0); // or, past k, the k-th
    for (uint place = 0; place < choice.count; place++) {
        uvec3 here = nearest[0];
        UNROLLED(i, PLACES - 1) nearest[i] = nearest[i + 1];
        float sum = sumOf(here), slack = slackOf(sum);
        if (place > 0 && ((previous.z | here.z) & 1) == 1) certain = certain && gapBetween(previous, here) > 2 * slack;
        if (place >= k) continue;
        certain = certain && (rowsOnly || (here.z & 1) == 0 || slack < 4e-6 * sum);
        answer(place, distanceOf(metric, sum, exponent), here.z / 2);
        previous = here;
    }
    float kth = sumOf(previous);
    if (exponent > -100) choice.limit = min(choice.limit, ldexp(1.000002 * (kth + slackOf(kth)), exponent));
    return certain;
}

void main() {
    if (ITEM >= queryCount) return;
    // A direction's last feature marks a zero vector, which is at a right angle to every row.
    if (metric == COSINE && queries[ITEM * QUADS + QUADS - 1][(features - 1) % 4] != 0) {
        for (uint i = 0; i < k; i++) answer(i, 1, i);
        return;
    }
    Choice choice;
    if (chunk == 0) choice = chooseCandidates();
    else choice = Choice(KEPT(0), int(KEPT(1)), int(KEPT(2)), uintBitsToFloat(KEPT(3)));
    bool sole = rowsOnly && chunks == 1 && choice.count == 1, answered = sole;
    if (sole) answer(0, 0, lowest[0].y);
    if (sole || !measure) choice.count = 0;
    measureCandidates(choice);
    if (chunk + 1 < chunks) {
        uvec4 words = uvec4(choice.count, choice.unlisted, choice.unit, floatBitsToUint(choice.limit));
        for (uint word = 0; word < 4; word++) KEPT(word) = words[word];
        return;
    }
    if (choice.count > 0) answered = answerMeasured(choice);
    if (answered && choice.unlisted > LAST_ENTRY(choice.limit)) return;
    LISTED(DEFERRED_PLANE, atomicAdd(lists[DEFERRED], 1)) = int(ITEM);
    LISTED(LIMIT_PLANE, ITEM) = floatBitsToInt(choice.limit);
}
