#version 450
// For a small k, an invocation for each query. It takes the rows whose entries are within the error of the k-th lowest,
// measures them directly, a chunk in each dispatch, and orders them. If a row might be missing, or two of them are
// closer than rounding can tell, it leaves the query to nearest_settle.
#include "nearest.glsl"

layout(constant_id = 1) const uint PLACES = 4; // more than k

layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Rows { uvec4 rows[]; };
layout(binding = 2) buffer Lists { int lists[]; };
layout(binding = 3) buffer Found { ivec2 found[]; }; // k of (distance, row) for each query, and then the candidates

layout(push_constant) uniform Push {
    SEARCH;
    bool measure;  // false if that would take too many iterations
    bool rowsOnly; // the distances are not wanted
};

#define CANDIDATE(place) found[(k + (place)) * queryCount + ITEM]

ivec2 list[PLACES]; // the lowest (bits of a sum, row)

void clearList() { UNROLLED(i, PLACES) list[i] = ivec2(NO_ENTRY, -1); }

void insert(ivec2 moving) {
    UNROLLED(i, PLACES) {
        ivec2 here = list[i];
        bool lower = moving.x < here.x;
        list[i] = lower ? moving : here;
        moving = lower ? here : moving;
    }
}

int kthLowest() {
    int kth = 0;
    UNROLLED(i, PLACES) kth = i < k ? list[i].x : kth;
    return kth;
}

// The candidates end with a row of −1, beside which is 1 if no other row can be among the nearest.
void chooseCandidates() {
    int unlisted = NO_ENTRY; // no row that the lists lack is below it
    clearList();
    for (uint block = 0; block < chunks * blocks; block++) {
        uint firstRow = block / blocks * chunkRows + block % blocks;
        for (uint d = 0; d < depth; d++) {
            int entry = ENTRY(block, d, ITEM);
            if (entry >= list[PLACES - 1].x) break;
            insert(ivec2(entry, firstRow + (entry & indexMask) * blocks));
            if (d + 1 == depth && block % blocks + depth * blocks < chunkRows) unlisted = min(unlisted, entry);
        }
    }
    float limit = LIMIT_OF(kthLowest(), ITEM);
    int last = LAST_ENTRY(limit), count = 0;
    UNROLLED(i, PLACES) {
        if (list[i].x <= last) CANDIDATE(count++) = list[i];
    }
    CANDIDATE(count) = ivec2(min(unlisted, list[PLACES - 1].x) > last, -1);
    LISTED(LIMIT_PLANE, ITEM) = floatBitsToInt(limit);
}

// Gives 0 only for a row that equals the query.
float directSum(uint row) {
    vec4 sums = vec4(0);
    uvec4 differing = uvec4(0);
    for (uint q = 0; q < QUADS; q++) {
        uvec4 x = queries[ITEM * QUADS + q], w = rows[row * QUADS + q];
        x = mix(x, w, equal(x, uvec4(GAP)));
        sums += distanceTerms(metric, uintBitsToFloat(x) - uintBitsToFloat(w));
        differing |= x ^ w;
    }
    return differing == uvec4(0) ? 0 : max(total(sums), 1.2e-38);
}

void main() {
    if (ITEM >= queryCount) return;
    // A direction's last feature marks a zero vector, which is at a right angle to every row.
    if (metric == COSINE && queries[ITEM * QUADS + QUADS - 1][(features - 1) % 4] != 0) {
        for (uint i = 0; i < k; i++) found[ITEM * k + i] = ivec2(floatBitsToInt(1.0), i);
        return;
    }
    if (chunk == 0) chooseCandidates();
    bool direct = measure && !(rowsOnly && CANDIDATE(1).y < 0);
    ivec2 candidate = CANDIDATE(0);
    uint count = 0;
    clearList();
    for (; candidate.y >= 0; candidate = CANDIDATE(++count)) {
        uint row = candidate.y - chunk * chunkRows;
        if (direct && row < chunkRows) {
            candidate.x = floatBitsToInt(directSum(row));
            if (chunk + 1 < chunks) CANDIDATE(count) = candidate;
        }
        insert(candidate);
    }
    if (chunk + 1 < chunks) return;

    bool settled = candidate.x == 1 && (direct || rowsOnly && count == 1);
    UNROLLED(i, PLACES - 1) {
        float sum = intBitsToFloat(list[i].x);
        if (i < k) found[ITEM * k + i] = ivec2(floatBitsToInt(metric == EUCLIDEAN ? sqrt(sum) : metric == COSINE ? sum / 2 : sum), list[i].y);
        bool precisely = rowsOnly || list[i].x == 0 || sum > 1e6 * underflow;
        if (i < k && direct) settled = settled && precisely && floatBitsToInt(ABOVE(ABOVE(sum))) < list[i + 1].x;
    }
    if (settled) return;
    if (direct) LISTED(LIMIT_PLANE, ITEM) = min(LISTED(LIMIT_PLANE, ITEM), floatBitsToInt(ABOVE(intBitsToFloat(kthLowest()))));
    uint place = atomicAdd(lists[UNSETTLED], 1);
    LISTED(UNSETTLED_PLANE, place) = int(ITEM);
}
