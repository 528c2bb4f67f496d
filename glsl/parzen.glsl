// A sum of exp(−rate·d²) is kept as (the least d², the sum over that row's term), which cannot underflow.
const vec2 EMPTY = vec2(MAX_DISTANCE, 0);

// The factors that bring two sums to the lesser of their least d².
vec2 gainsOf(float p, float q, float rate) {
    float lesser = expOrZero(-min(abs(p - q), 100 / rate) * rate);
    return mix(vec2(1, lesser), vec2(lesser, 1), bvec2(q < p));
}

vec2 addSums(vec2 p, vec2 q, float rate) {
    vec2 gains = gainsOf(p.x, q.x, rate);
    return vec2(min(p.x, q.x), gains.x * p.y + gains.y * q.y);
}

// Whether a row has a term. Under leaveOut, one that equals the query has none.
bool counts(float squared, bool present, bool leaveOut) { return squared > mix(MAX_DISTANCE, mix(-1.0, 0.0, leaveOut), present); }

vec2 termOf(float squared, bool counted) { return mix(EMPTY, vec2(squared, 1), bvec2(counted)); }

// A run of rows of one class, in one chunk.
struct Segment { uint from, to, rowClass; };

// The push constants of a scan. leaveOut is for the rows that equal the query.
#define PARZEN_SCAN uint firstGroup, queryCount, firstSegment; bool leaveOut; float rate
