#version 450
// Finds the nearest rows of the queries that nearest_pick deferred, a workgroup to a query. Each row that may be within
// the query's limit gets an exact key, and joins a pool. At 2k rows the pool is sorted and cut to k, which lowers the limit.
//
// One query may need every row. So a workgroup stops after `quota` loop iterations, or when it needs another chunk,
// and the next dispatch goes on from its saved state.
#include "nearest.glsl"

layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Rows { uvec4 rows[]; };
layout(binding = 2) buffer Lists { int lists[]; };
// k of (distance, row) for each query, and then each workgroup's pool: `capacity` of (brief sum, slot), and a key for each slot.
layout(binding = 3) coherent buffer Found { uvec2 found[]; };

layout(push_constant) uniform Push {
    SEARCH;
    uint rankGroups, capacity, quota;
    uint stepRows;      // examined at once
    uint measuredQuads; // 0 if a direct sum would take too many iterations
};

#include "nearest_exact.glsl"

// The iterations of a step, beyond those of its loops over features or pairs. nearest_rank.go has the same number.
const uint STEP_ITERATIONS = 48;

// The state, which is the same in every lane, and starts as zeros.
const uint TURN = 0;                          // queries done
const uint CHUNK = 1, BLOCK = 2, PLACE = 3;   // the next row: its place among those of LANES blocks; or the next result
const uint COUNT = 4, SORTED = 5, SLOTS = 6;  // of the pool's rows, of those in order, and of the slots ever used
const uint SPAN = 7, STRIDE = 8, PAIR = 9;    // within a sort; otherwise SPAN is 0
const uint STATE_WORDS = 10;
uint state[STATE_WORDS], query, spent = 0;

#define SAVED(word) lists[COUNTS + GROUP * STATE_WORDS + (word)]
#define POOL(place) found[k * queryCount + 9 * capacity * GROUP + (place)]
#define KEY(slot, word) POOL(capacity + 8 * (slot) + (word))

void synchronise() {
    groupMemoryBarrier();
    barrier();
}

Key loadKey(uint slot) {
    Key key;
    UNROLLED(i, 8) key.words[i] = KEY(slot, i);
    return key;
}

void beginSort() {
    state[SPAN] = 2;
    state[STRIDE] = 1;
    state[PAIR] = 0;
}

uint lowOfPair(uint pair) { return 2 * pair - (pair & (state[STRIDE] - 1)); }

// A bitonic network in which every exchange is upward, so that it sorts any count.
void sortSome() {
    for (; spent < quota + STEP_ITERATIONS && state[SPAN] / 2 < state[COUNT]; spent++) {
        uint low = lowOfPair(state[PAIR] + LANE), high = low ^ (2 * state[STRIDE] == state[SPAN] ? state[SPAN] - 1 : state[STRIDE]);
        if (high < state[COUNT]) {
            uvec2 a = POOL(low), b = POOL(high);
            bool exchange = b.x < a.x;
            if (a.x == b.x) exchange = precedes(loadKey(b.y), loadKey(a.y));
            if (exchange) {
                POOL(low) = b;
                POOL(high) = a;
            }
        }
        state[PAIR] += LANES;
        if (lowOfPair(state[PAIR]) >= state[COUNT]) {
            synchronise();
            state[PAIR] = 0;
            state[STRIDE] = state[STRIDE] > 1 ? state[STRIDE] / 2 : state[SPAN];
            if (state[STRIDE] == state[SPAN]) state[SPAN] *= 2;
        }
    }
    if (state[SPAN] / 2 < state[COUNT]) return;
    state[SPAN] = 0;
    state[COUNT] = state[SORTED] = min(k, state[COUNT]);
}

shared uint ends[LANES]; // of each block's rows, among those to examine
shared bool whole[LANES];
bool counted = false;

// A block offers its entries within the limit or, if all of them are, every row.
void countRows() {
    uint block = state[BLOCK] + LANE, count = 0;
    int last = LAST_ENTRY(intBitsToFloat(LISTED(LIMIT_PLANE, query)));
    for (uint d = 0; d < depth && block < blocks; d++) count += uint(ENTRY(chunk * blocks + block, d, query) <= last);
    whole[LANE] = count == depth;
    if (count == depth) count = (min(chunkRows, totalRows - chunk * chunkRows) + blocks - 1 - block) / blocks;
    ends[LANE] = count;
    barrier();
    for (uint back = 1; back < LANES; back *= 2) {
        if (LANE >= back) count += ends[LANE - back];
        barrier();
        ends[LANE] = count;
        barrier();
    }
    counted = true;
}

uint rowAt(uint place) {
    uint member = 0;
    for (uint step = LANES / 2; step > 0; step /= 2) member += ends[member + step - 1] <= place ? step : 0;
    uint block = state[BLOCK] + member, index = place - (member > 0 ? ends[member - 1] : 0);
    if (!whole[member]) index = ENTRY(chunk * blocks + block, index, query) & indexMask;
    return block + index * blocks;
}

// Rules a row out in float32 if it can: by the limit, or by its difference from the pool's k-th row.
bool mayBeNearer(uint row) {
    float limit = intBitsToFloat(LISTED(LIMIT_PLANE, query));
    uint rival = ~0u;
    if (state[SORTED] == k) {
        limit = min(limit, limitOf(POOL(k - 1).x));
        rival = KEY(POOL(k - 1).y, 7).x - chunk * chunkRows;
    }
    if (rival >= chunkRows) rival = row;
    vec4 sums = vec4(0), excess = vec4(0), magnitude = vec4(0);
    uvec4 differing = uvec4(measuredQuads == 0);
    for (uint q = 0; q < measuredQuads; q++) {
        uvec4 xBits = queries[query * QUADS + q], present = uvec4(notEqual(xBits, uvec4(GAP)));
        uvec4 wBits = present * rows[row * QUADS + q], rBits = present * rows[rival * QUADS + q];
        vec4 x = uintBitsToFloat(present * xBits), w = uintBitsToFloat(wBits), r = uintBitsToFloat(rBits);
        vec4 a = opaque(w - x), b = opaque(r - x), apart = opaque(w - r);
        sums += distanceTerms(metric, a);
        differing |= wBits ^ rBits;
        if (metric == MANHATTAN) {
            excess += mix(abs(a) - abs(b), mix(apart, -apart, lessThan(a, vec4(0))), equal(lessThan(a, vec4(0)), lessThan(b, vec4(0))));
            magnitude += abs(apart);
        } else {
            excess += excessTerms(x, w, r);
            magnitude += (abs(apart) + 1e-30) * (abs(a) + abs(b)); // 1e-30 covers a difference that was flushed to zero
        }
    }
    if (differing == uvec4(0) && row > rival) return false;
    return total(sums) <= ABOVE(min(limit, 2e38)) && total(excess) <= rounding * total(magnitude) + underflow;
}

shared uint closeRows[LANES], closeCount, joined;

// Gives the close rows their keys, and adds those that beat the pool's k-th.
void admit(uint count) {
    if (LANE < count) clearExact(LANE);
    barrier();
    for (uint item = LANE; item < count * features; item += LANES) {
        uint sum = item % count, f = item / count, x = queries[query * QUADS + f / 4][f % 4];
        if (x != GAP) addExactTerm(sum, x, rows[closeRows[sum] * QUADS + f / 4][f % 4]);
    }
    barrier();
    if (LANE < count) {
        uint brief;
        Key key = keyOf(LANE, chunk * chunkRows + closeRows[LANE], brief);
        bool joins = state[SORTED] < k;
        if (!joins) joins = precedes(key, loadKey(POOL(k - 1).y));
        if (joins) {
            // A sort leaves the free slots after the rows that it kept.
            uint place = state[COUNT] + atomicAdd(joined, 1), slot = place < state[SLOTS] ? POOL(place).y : place;
            POOL(place) = uvec2(brief, slot);
            UNROLLED(i, 8) KEY(slot, i) = key.words[i];
        }
    }
    synchronise();
    state[COUNT] += joined;
    state[SLOTS] = max(state[SLOTS], state[COUNT]);
    spent += count * features / LANES;
}

void examineSome() {
    if (LANE == 0) closeCount = joined = 0;
    if (!counted) countRows();
    barrier();
    uint end = ends[LANES - 1];
    if (LANE < stepRows && state[PLACE] + LANE < end) {
        uint row = rowAt(state[PLACE] + LANE);
        if (mayBeNearer(row)) closeRows[atomicAdd(closeCount, 1)] = row;
    }
    barrier();
    if (closeCount > 0) admit(closeCount);
    barrier();
    spent += measuredQuads;
    state[PLACE] += stepRows;
    if (state[PLACE] >= end) {
        counted = false;
        state[PLACE] = 0;
        state[BLOCK] += LANES;
    }
    if (state[BLOCK] >= blocks) {
        state[BLOCK] = 0;
        state[CHUNK]++;
    }
    if (state[COUNT] >= 2 * k || state[CHUNK] == chunks && state[COUNT] > state[SORTED]) beginSort();
}

void writeSome() {
    uint place = state[PLACE] + LANE;
    if (place < state[COUNT]) found[query * k + place] = uvec2(floatBitsToUint(distanceOf(POOL(place).x)), KEY(POOL(place).y, 7).x);
    state[PLACE] += LANES;
    if (state[PLACE] < k) return;
    if (LANE == 0) atomicAdd(lists[ANSWERED], 1);
    state[TURN]++;
    state[CHUNK] = state[PLACE] = state[COUNT] = state[SORTED] = state[SLOTS] = 0;
    synchronise();
}

void main() {
    uint deferred = lists[DEFERRED];
    UNROLLED(i, STATE_WORDS) state[i] = SAVED(i);
    if (state[TURN] * rankGroups + GROUP >= deferred) return;
    while (spent < quota && state[TURN] * rankGroups + GROUP < deferred) {
        query = LISTED(DEFERRED_PLANE, state[TURN] * rankGroups + GROUP);
        spent += STEP_ITERATIONS;
        if (state[SPAN] == 0 && state[CHUNK] < chunks) {
            if (state[CHUNK] != chunk) break;
            examineSome();
        }
        if (state[SPAN] > 0) sortSome();
        if (state[SPAN] == 0 && state[CHUNK] == chunks) writeSome();
    }
    synchronise();
    if (LANE > 0) return;
    UNROLLED(i, STATE_WORDS) SAVED(i) = int(state[i]);
    atomicAdd(lists[RUNS], 1);
}
