// An invocation's sums over its rows of one segment, for each query that it holds.
layout(binding = 2) readonly buffer Segments { Segment segments[]; };
layout(binding = 3) writeonly buffer Partials { vec2 partials[]; };

vec2 densities[HELD];

void accumulate(uint held, uint index, float squared, bool present) {
    densities[held] = addSums(densities[held], termOf(squared, counts(squared, present, leaveOut)), rate);
}

void sumSegment() {
    UNROLLED(h, HELD) densities[h] = EMPTY;
    Segment segment = segments[firstSegment + segmentOfGroup()];
    scan(segment.from, 1, segment.to - segment.from);
}
