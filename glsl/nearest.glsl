// What the kernels after a search's first pass share. internal/vulkan/nearest_bounds.go derives the bounds.
#include "stream.glsl"
#include "metric.glsl"
#include "nearest_lists.glsl"

#define SEARCH                                                               \
    uint firstGroup;                                                         \
    LIST_LAYOUT;                                                             \
    uint chunks, chunkRows, totalRows, depth, k, features, metric;           \
    float rounding, underflow, scoreGrowth, normShare

// The lists begin with these counts: the queries that are left to nearest_rank, those that it has answered, and the times
// that one of its workgroups has had work.
const uint DEFERRED = 0, ANSWERED = 1, RUNS = 2, COUNTS = 3;

#define QUADS ((features + 3) / 4)
#define ENTRY(block, d, query) LISTED(ENTRY_PLANES + (block) * depth + (d), query)

// The most that a float32 sum can be if the true one is at most `sum`, and the same the other way round.
#define ABOVE(sum) ((sum) * (1 + rounding) + underflow)

// The most that the true sum of an entry's row can be.
#define LIMIT_OF(entry, query)                                                        \
    min(MAX_DISTANCE, scoreGrowth * (intBitsToFloat(clamp((entry) | int(indexMask), 0, 0x7e800000)) + underflow + \
                                     (normShare > 0 ? normShare * intBitsToFloat(LISTED(NORM_PLANE, query)) : 0)))

// The greatest entry that a row can have if its true sum is at most `limit`.
#define LAST_ENTRY(limit) (floatBitsToInt(ABOVE(min(limit, 2e38))) | int(indexMask))

// A float's magnitude is x·2^(y − 149). Capping y, far above any pattern's value, keeps exact sums in range.
uvec2 split(uint bits) {
    uint exponent = bits >> 23 & 255;
    return uvec2(bits & 0x7fffff | (exponent > 0 ? 0x800000 : 0), clamp(exponent, 1, 190) - 1);
}

// The distance whose sum is mantissa·2^exponent. One that would be denormal is 0.
float distanceOf(uint metric, float mantissa, int exponent) {
    int more;
    mantissa = frexp(mantissa, more);
    exponent += more - int(metric == COSINE);
    if (metric == EUCLIDEAN) {
        mantissa = sqrt(mantissa * (1 + (exponent & 1)));
        exponent >>= 1;
    }
    return exponent < -125 ? 0 : ldexp(mantissa, exponent);
}
