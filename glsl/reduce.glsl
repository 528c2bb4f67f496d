// Tree reduction in shared memory, for any number of lanes.
//
// TREE_REDUCE defines `Type name(Type value, uint lane, uint slot)`. Every
// invocation of the workgroup must call it. The `lanes` invocations whose slots
// are `stride` apart form one tree, and each of them gets its result.
#define TREE_REDUCE(name, Type, combine, lanes, stride)                           \
    shared Type name##Tree[lanes * stride];                                       \
    Type name(Type value, uint lane, uint slot) {                                 \
        if (lanes == 1) return value;                                             \
        name##Tree[slot] = value;                                                 \
        barrier();                                                                \
        for (uint left = lanes; left > 1; left = (left + 1) / 2) {                \
            uint kept = (left + 1) / 2;                                           \
            if (lane + kept < left) {                                             \
                value = combine(value, name##Tree[slot + kept * stride]);         \
                name##Tree[slot] = value;                                         \
            }                                                                     \
            barrier();                                                            \
        }                                                                         \
        value = name##Tree[slot - lane * stride];                                 \
        barrier();                                                                \
        return value;                                                             \
    }

const uint NO_INDEX = 0xffffffffu;

struct Indexed {
    float value;
    uint index; // NO_INDEX marks an empty entry: drivers may assume that there is no infinity
};

float add(float a, float b) { return a + b; }

// The lower value, and on a tie the lower index.
Indexed lower(Indexed a, Indexed b) {
    bool second = a.index == NO_INDEX ||
        (b.index != NO_INDEX && (b.value < a.value || (b.value == a.value && b.index < a.index)));
    return second ? b : a;
}
