#version 450
// Learns a block of patterns in order, in one workgroup with a lane for each
// pattern. A lane starts from art_search's ranking and rescores each category
// that an earlier pattern changes, so its winner is either the one that sequential
// learning would pick, or is marked stale. The round ends at the first pattern
// with a stale winner, and the next round searches again from there.
#define CATEGORIES_ACCESS coherent
#include "art_gather.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 2) const uint MAX_STEPS = 1; // keeps an invocation's loops short
const uint LANES = gl_WorkGroupSize.x;

// The action that a pattern calls for. Each step takes that of the first pattern that has one.
const uint NOTHING = 0, GROW = 1, CREATE = 2, SEARCH = 3, TRACK = 4;

shared uint firstAction; // 8·place + action
shared uint sharedCategory;
shared int sharedGrowth;

// β·distance, to the nearest whole number.
ivec4 timesBeta(ivec4 distance) {
    uvec4 high, low;
    umulExtended(uvec4(distance) << 1, uvec4(beta), high, low);
    return ivec4(high + (low >> 31));
}

// Moves a category's box towards a pattern, and returns this lane's share of its growth.
int learn(uint pattern, uint category, bool fresh) {
    int growth = 0;
    for (uint q = gl_LocalInvocationID.x; q < QUADS; q += LANES) {
        uint corner = category * RECORD + 2 * q + 1;
        ivec4 x = patterns[pattern * QUADS + q];
        ivec4 low = fresh ? x : categories[corner], high = fresh ? x : categories[corner + 1];
        ivec4 down = timesBeta(max(low - x, 0)), up = timesBeta(max(x - high, 0));
        categories[corner] = low - down;
        categories[corner + 1] = high + up;
        growth += total(down + up);
    }
    return growth;
}

void main() {
    uint lane = gl_LocalInvocationID.x, first = next, count = categoryCount;
    int firstMaxSpan = nextMaxSpan;
    uint present = min(blockSize, patternCount - first);
    if (present == 0) return;

    Ranking r = Ranking(NO_CANDIDATE, NO_CANDIDATE);
    int label = 0, winnerLabel = 0;
    if (lane < present) {
        r = gather(lane);
        if (supervised) label = matches[first + lane].x;
        if (supervised && r.best.index != NONE) winnerLabel = categories[r.best.index * RECORD].y;
    }
    if (lane == 0) firstAction = 8 * present;
    bool stale = false;
    uint done = 0, action;
    // Every lane has read the state before one writes it. Under MoltenVK, a barrier after
    // memoryBarrierBuffer() may lose its fence on shared memory; groupMemoryBarrier() keeps both.
    groupMemoryBarrier();
    barrier();

    for (uint step = 0;; step++) {
        bool waiting = lane >= done && lane < present;
        uint ownAction = stale                 ? SEARCH
                 : r.best.index == NONE   ? (count < maxCategories ? CREATE : NOTHING)
                 : winnerLabel != label   ? TRACK
                 : r.best.numerator != alpha   ? GROW
                                          : NOTHING;
        if (waiting && ownAction != NOTHING) atomicMin(firstAction, 8 * lane + ownAction);
        if (lane == 0) sharedGrowth = 0;
        barrier();
        done = firstAction / 8;
        action = firstAction % 8;
        bool fresh = action == CREATE;
        if (step == MAX_STEPS || !(action == GROW || (fresh && count < capacity))) break;

        uint current = done++;
        if (lane == current) {
            if (fresh) {
                r.best.index = count;
                categories[count * RECORD] = ivec4(alpha + inputNorm, label, 0, 0);
            }
            sharedCategory = r.best.index;
        }
        count += uint(fresh);
        barrier();
        if (lane == 0) firstAction = 8 * present;
        uint changed = sharedCategory;
        int growth = learn(first + current, changed, fresh);
        if (growth != 0) atomicAdd(sharedGrowth, growth);
        groupMemoryBarrier();
        barrier();
        if (lane == 0) categories[changed * RECORD].x -= sharedGrowth;
        groupMemoryBarrier();
        barrier();

        if (lane >= done && lane < present && !stale) {
            Candidate now = score(first + lane, changed, maxSpan);
            if (r.best.index == changed) {
                r.best = now;
                stale = r.runnerUp.index != NONE && !ranksAbove(now, r.runnerUp);
            } else {
                r = insert(r, now);
                if (supervised && r.best.index == changed) winnerLabel = categories[changed * RECORD].y;
            }
        }
    }

    if (lane < done) matches[first + lane].x = int(r.best.index);
    if (lane == min(done, present - 1)) {
        next = first + done;
        categoryCount = count;
        nextMaxSpan = action == TRACK ? spanOf(r.best) - 1 : done == 0 ? firstMaxSpan : maxSpan;
        rounds++;
    }
}
