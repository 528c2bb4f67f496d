// A sorted list of the nearest rows, in registers. Rows come in order, so a tie stays with the lowest.
layout(constant_id = 5) const uint LISTED = 1;

struct Neighbor {
    float squared;
    uint row;
};

const Neighbor NOBODY = Neighbor(FAR, ~0u);

// The list starts at list[first]. The newcomer takes its place, and pushes the others down.
#define INSERT(list, first, newcomer) {                                                       \
    Neighbor moving = newcomer;                                                               \
    bool placed = false;                                                                      \
    if (moving.squared < list[first + LISTED - 1].squared) UNROLLED(place, LISTED) {          \
        Neighbor here = list[first + place];                                                  \
        placed = placed || moving.squared < here.squared;                                     \
        list[first + place] = placed ? moving : here;                                         \
        moving = placed ? here : moving;                                                      \
    }                                                                                         \
}
