// Fuzzy ART in whole numbers; internal/kernel/art.go derives the formulas.
#extension GL_EXT_control_flow_attributes : require

layout(constant_id = 1) const uint FEATURES = 1;
const uint QUADS = (FEATURES + 3) / 4;

// A pattern is QUADS ivec4s. A category is a header (α + |w|, label, 0, 0),
// then the low and the high corner of each quad in turn.
const uint RECORD = 1 + 2 * QUADS;

const uint NONE = 0xffffffffu;

// 1 − choice = numerator/norm, so the lowest ratio wins.
struct Candidate {
    uint numerator;
    uint norm;
    uint index;
};

const Candidate NO_CANDIDATE = Candidate(1, 0, NONE); // an infinite ratio

// Whether a·b < c·d, exactly.
bool productLess(uint a, uint b, uint c, uint d) {
    uint leftHigh, leftLow, rightHigh, rightLow;
    umulExtended(a, b, leftHigh, leftLow);
    umulExtended(c, d, rightHigh, rightLow);
    return leftHigh < rightHigh + uint(leftLow < rightLow);
}

bool choiceHigher(Candidate a, Candidate b) { return productLess(a.numerator, b.norm, b.numerator, a.norm); }

// The higher choice, and on a tie the older category.
bool ranksAbove(Candidate a, Candidate b) { return a.index < b.index ? !choiceHigher(b, a) : choiceHigher(a, b); }

// One quad's share of the span: the size of the box once it holds the pattern.
ivec4 spanTerms(ivec4 pattern, ivec4 low, ivec4 high) { return max(pattern, high) - min(pattern, low); }

int total(ivec4 v) { return v.x + v.y + v.z + v.w; }
