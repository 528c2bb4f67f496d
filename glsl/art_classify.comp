#version 450
// Testing mode for patterns that fit in registers. An invocation holds ROWS
// patterns and scores a page of categories, which every lane reads at once
// from a uniform buffer. The winners so far carry from page to page.
#include "stream.glsl"
#include "art.glsl"

layout(constant_id = 2) const uint ROWS = 1;

layout(binding = 0) readonly buffer Patterns { ivec4 patterns[]; };
layout(binding = 1) uniform Page { ivec4 page[1024]; }; // the 16 KiB that every device has
layout(binding = 2) buffer Matches { ivec2 matches[]; };    // category, span
layout(binding = 3) buffer Norms { uint norms[]; };

layout(push_constant) uniform Push {
    uint firstGroup;
    uint patternCount;
    uint firstCategory;
    uint categoryCount; // in this page
    uint inputNorm;
    int maxSpan;
    bool lastPage;
};

uint rowOf(uint r) { return (GROUP * ROWS + r) * LANES + LANE; }

// 0 for the padding of the last quad, so that the compiler drops it.
ivec4 used(uint q) { return ivec4(lessThan(4 * q + uvec4(0, 1, 2, 3), uvec4(FEATURES))); }

void main() {
    ivec4 x[ROWS * QUADS];
    Candidate best[ROWS];
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        uint row = min(rowOf(r), patternCount - 1);
        [[unroll]] for (uint q = 0; q < QUADS; q++) x[r * QUADS + q] = patterns[row * QUADS + q];
        best[r] = NO_CANDIDATE;
    }
    if (firstCategory > 0) {
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            if (rowOf(r) < patternCount) {
                ivec2 match = matches[rowOf(r)];
                uint norm = norms[rowOf(r)];
                if (match.x >= 0) best[r] = Candidate(match.y + norm - inputNorm, norm, match.x);
            }
        }
    }

    for (uint j = 0; j < categoryCount; j++) {
        // Loads first: lavapipe branches at each, and spills whatever is half summed.
        ivec4 box[RECORD];
        [[unroll]] for (uint i = 0; i < RECORD; i++) box[i] = page[j * RECORD + i];
        uint norm = box[0].x;
        int span[ROWS];
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            span[r] = 0;
            [[unroll]] for (uint q = 0; q < QUADS; q++) {
                span[r] += total(spanTerms(x[r * QUADS + q], box[2 * q + 1], box[2 * q + 2]) * used(q));
            }
        }
        int least = span[0];
        [[unroll]] for (uint r = 1; r < ROWS; r++) least = min(least, span[r]);
        if (least <= maxSpan) {
            [[unroll]] for (uint r = 0; r < ROWS; r++) {
                Candidate next = Candidate(span[r] + norm - inputNorm, norm, firstCategory + j);
                bool higher = choiceHigher(next, best[r]);
                if (span[r] <= maxSpan && higher) best[r] = next;
            }
        }
    }

    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        if (rowOf(r) < patternCount) {
            matches[rowOf(r)] = ivec2(best[r].index, best[r].index == NONE ? 0 : best[r].numerator - best[r].norm + inputNorm);
            if (!lastPage) norms[rowOf(r)] = best[r].norm;
        }
    }
}
