// A sum of exp(−rate·d²) is kept as (the least d², the sum over that row's term), which cannot underflow.
const vec2 EMPTY = vec2(MAX_DISTANCE, 0);

vec2 addSums(vec2 p, vec2 q, float rate) {
    float lesser = expOrZero(-min(abs(p.x - q.x), 100 / rate) * rate);
    return q.x < p.x ? vec2(q.x, p.y * lesser + q.y) : vec2(p.x, p.y + q.y * lesser);
}

// A run of rows of one class, in one chunk.
struct Segment { uint from, to, rowClass; };

// The push constants of a scan. leaveOut is for the rows that equal the query.
#define PARZEN_SCAN uint firstGroup, queryCount, firstSegment; bool leaveOut; float rate
