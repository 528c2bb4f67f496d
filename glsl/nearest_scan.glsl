// The first pass of a search: the DEPTH lowest entries of each of an invocation's HELD lists. A list is for one query and one block.
layout(binding = 2) writeonly buffer Lists { int lists[]; };

int lowest[HELD * DEPTH];

void accumulate(uint held, uint index, float sum, bool present) {
    int entry = floatBitsToInt(sum) & mix(0, ~int(indexMask), present) | mix(NO_ENTRY, int(index), present);
    UNROLLED(d, DEPTH) {
        int here = lowest[held * DEPTH + d];
        lowest[held * DEPTH + d] = min(here, entry);
        entry = max(here, entry);
    }
}

// The workgroups of one segment cover `together` blocks, of which memberOf says which a list has.
void listBlocks(uint together) {
    uint segments = blocks / together, segment = segmentOfGroup();
    UNROLLED(i, HELD * DEPTH) lowest[i] = NO_ENTRY;
    scan(segment, segments, (rowCount + segments - 1 - segment) / segments);
    UNROLLED(h, HELD) UNROLLED(d, DEPTH) {
        uint block = chunk * blocks + memberOf(h) * segments + segment;
        if (placeOf(h) < queryCount) LISTED(ENTRY_PLANES + block * DEPTH + d, placeOf(h)) = lowest[h * DEPTH + d];
    }
}
