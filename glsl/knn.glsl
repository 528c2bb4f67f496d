// A sorted list of the nearest rows, in registers. Rows come in order, so a tie stays with the lowest.
// The including kernel declares LIST_LENGTH.

struct Neighbor {
    float squared;
    uint row;
};

const Neighbor NO_NEIGHBOR = Neighbor(MAX_DISTANCE, ~0u);

// The list starts at list[first]. The candidate goes in at its rank, and the later entries move down.
#define INSERT(list, first, candidate) {                                                       \
    Neighbor moving = candidate;                                                               \
    bool placed = false;                                                                       \
    if (moving.squared < list[first + LIST_LENGTH - 1].squared) UNROLLED(place, LIST_LENGTH) { \
        Neighbor here = list[first + place];                                                   \
        placed = placed || moving.squared < here.squared;                                      \
        list[first + place] = placed ? moving : here;                                          \
        moving = placed ? here : moving;                                                       \
    }                                                                                          \
}
