// What the kernels of a round share. A round takes a block of patterns from
// `next`: art_search ranks the categories for each, with the weights frozen,
// and art_learn or art_decide consumes the rankings.
#include "art.glsl"

// A pattern's winner, and a candidate at least as good as any other category.
struct Ranking {
    Candidate best;
    Candidate runnerUp;
};

layout(binding = 0) readonly buffer Patterns { ivec4 patterns[]; };
layout(binding = 1) CATEGORIES_ACCESS buffer Categories { ivec4 categories[]; };
layout(binding = 2) STATE_ACCESS buffer State {
    uint next;          // the first pattern that is not done
    uint categoryCount;
    int nextMaxSpan;    // the vigilance of pattern `next`, which match tracking raises
    uint rounds;        // those that found work
    ivec2 matches[];    // by pattern: category and span; before learning, the label
};
layout(binding = 3) RANKINGS_ACCESS buffer Rankings { Ranking rankings[]; }; // by slice, then by place in the block

layout(push_constant) uniform Push {
    uint patternCount;
    uint blockSize;
    uint slices; // the categories are split into this many, each searched by its own workgroups
    uint inputNorm;
    int maxSpan;
    uint alpha;
    uint beta;     // in units of 2⁻³¹
    uint capacity; // the categories that fit in the buffer
    uint maxCategories;
    bool supervised;
};

Candidate score(uint pattern, uint category, int spanLimit) {
    ivec4 sum = ivec4(0);
    uint record = category * RECORD;
    for (uint q = 0; q < QUADS; q++) {
        sum += spanTerms(patterns[pattern * QUADS + q], categories[record + 2 * q + 1], categories[record + 2 * q + 2]);
    }
    int span = total(sum);
    if (span > spanLimit) return NO_CANDIDATE;
    uint norm = categories[record].x;
    return Candidate(span + norm - inputNorm, norm, category);
}

int spanOf(Candidate c) { return int(c.numerator - c.norm + inputNorm); }

Ranking insert(Ranking r, Candidate c) {
    if (c.index == NONE) return r;
    if (ranksAbove(c, r.best)) return Ranking(c, r.best);
    return ranksAbove(c, r.runnerUp) ? Ranking(r.best, c) : r;
}

Ranking merge(Ranking a, Ranking b) { return insert(insert(a, b.best), b.runnerUp); }
