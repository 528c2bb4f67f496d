// The metrics of internal/kernel. A "sum" is what grows with the distance: Σ|x − w| for Manhattan, and else Σ(x − w)².
const uint EUCLIDEAN = 0, MANHATTAN = 1, COSINE = 2;

vec4 distanceTerms(uint metric, vec4 difference) { return metric == MANHATTAN ? abs(difference) : difference * difference; }

// A pattern has GAP for a feature that it lacks. A scan looks for those if WITH_GAPS is added to its metric.
const uint GAP = 0x7f7fffff, WITH_GAPS = 4;

bvec4 gapsOf(vec4 x) { return equal(floatBitsToUint(x), uvec4(GAP)); }

// x − w, and 0 in x's gaps.
vec4 presentDifference(vec4 x, vec4 w) { return mix(x, w, gapsOf(x)) - w; }

float addTerm(uint metric, float sum, float x, float w) {
    bool missing = floatBitsToUint(x) == GAP;
    float difference = mix(x, w, metric >= WITH_GAPS && missing) - w;
    return metric % WITH_GAPS == MANHATTAN ? sum + abs(difference) : fma(difference, difference, sum);
}

float total(vec4 v) { return (v.x + v.y) + (v.z + v.w); }

// The terms of |x − w|² − |x − r|², in a form that keeps its digits when x is far, or w is close to r.
vec4 excessTerms(vec4 x, vec4 w, vec4 r) {
    return opaque(w - r) * (opaque(w - x) + opaque(r - x));
}
