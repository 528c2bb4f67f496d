// As parzen_scan.glsl, for a regression. The including kernel defines ROW_OF(index), a row's place in its segment.
layout(binding = 2) readonly buffer Targets { vec4 targets[]; };
layout(binding = 3) writeonly buffer Partials { Weighted partials[]; };

Weighted weighted[HELD];
uint segmentFrom, segmentTo;

void addRow(uint held, uint row, float squared, bool present) {
    Weighted term = Weighted(targets[row] * float(present), termOf(squared, present));
    weighted[held] = addWeighted(weighted[held], term, rate);
}

void accumulate(uint held, uint index, float squared, bool present) {
    addRow(held, min(segmentFrom + ROW_OF(index), segmentTo - 1), squared, counts(squared, present, leaveOut));
}

void beginSegment() {
    UNROLLED(h, HELD) weighted[h] = NO_ROWS;
    segmentFrom = (firstSegment + segmentOfGroup()) * segmentRows;
    segmentTo = min(rowCount, segmentFrom + segmentRows);
}
