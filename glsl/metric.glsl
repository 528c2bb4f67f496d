// The metrics of internal/kernel. A "sum" is what grows with the distance: Σ|x − w| for Manhattan, and else Σ(x − w)².
const uint EUCLIDEAN = 0, MANHATTAN = 1, COSINE = 2;

vec4 distanceTerms(uint metric, vec4 difference) { return metric == MANHATTAN ? abs(difference) : difference * difference; }

float addTerm(uint metric, float sum, float difference) { return metric == MANHATTAN ? sum + abs(difference) : fma(difference, difference, sum); }

float total(vec4 v) { return (v.x + v.y) + (v.z + v.w); }

// The terms of |x − w|² − |x − r|², in a form that keeps its digits when x is far, or w is close to r.
vec4 excessTerms(vec4 x, vec4 w, vec4 r) {
    precise vec4 terms = (w - r) * ((w - x) + (r - x));
    return terms;
}
