package kernel

import "context"

// Fuzzy ART runs on whole numbers: a feature in [0, 1] is an integer in [0, Grid].
// Sums of integers do not depend on their order, so a tie is a tie on every device.
//
// A category's weights w = (low, Grid − high) are the corners of a box. With the
// pattern I = (a, Grid − a):
//
//	|I|     = Features·Grid
//	|w|     = |I| − Σ (high − low)
//	|I ∧ w| = |I| − span,  where span = Σ (max(a, high) − min(a, low))
//
// The choice |I ∧ w|/(α + |w|) is compared by cross-multiplying in 64 bits.

// Limits that keep the arithmetic in range and a shader's loops short.
const (
	MaxARTFeatures = 256 * 256 * 3
	MaxARTNorm     = 1<<31 - 1 // of Alpha + Features·Grid
	FullRate       = 1 << 31   // β = 1
)

// ARTConfig holds a net's parameters in grid units.
type ARTConfig struct {
	Features      int
	Grid          int32
	Alpha         int32  // at least 1
	MaxSpan       int32  // a category resonates if its span is at most this
	Beta          uint32 // a corner moves Beta/FullRate of the way, rounded half up
	MaxCategories int
}

// Stride is the length of a pattern or a corner: the features, then zeros up to a multiple of 4.
func (c ARTConfig) Stride() int { return Stride(c.Features) }

// InputNorm is |I|.
func (c ARTConfig) InputNorm() int32 { return int32(c.Features) * c.Grid }

// Norm is α + |w| for a box.
func (c ARTConfig) Norm(low, high []int32) int32 {
	norm := c.Alpha + c.InputNorm()
	for i := range low {
		norm -= high[i] - low[i]
	}
	return norm
}

// Boxes are categories, oldest first.
type Boxes struct {
	Low, High []int32 // Stride values a category
	Labels    []int32 // the class that created each, or 0 without supervision
}

// Len is the number of categories.
func (b Boxes) Len() int { return len(b.Labels) }

// Corners returns category j.
func (b Boxes) Corners(j, stride int) (low, high []int32) {
	return b.Low[j*stride:][:stride], b.High[j*stride:][:stride]
}

// Append adds a category.
func (b *Boxes) Append(low, high []int32, label int32) {
	b.Low, b.High, b.Labels = append(b.Low, low...), append(b.High, high...), append(b.Labels, label)
}

// Clone returns a copy that shares nothing.
func (b Boxes) Clone() Boxes {
	return Boxes{append([]int32{}, b.Low...), append([]int32{}, b.High...), append([]int32{}, b.Labels...)}
}

// Match is a pattern's winner and its span. With no winner it is NoMatch.
type Match struct{ Category, Span int32 }

// NoMatch means that no category resonates.
var NoMatch = Match{Category: -1}

// ARTLearner holds a growing set of categories.
type ARTLearner interface {
	// Learn presents the patterns one after another, and sets winners[i] to the
	// category that learned pattern i, or to −1 if it needed one past MaxCategories.
	// With labels it does ARTMAP's match tracking; otherwise labels is nil.
	Learn(ctx context.Context, patterns Input[int32], labels, winners []int32) error
	// Search finds each pattern's winner among the categories so far, with a vigilance of its own, and learns nothing.
	Search(ctx context.Context, patterns []int32, maxSpan int32, matches []Match) error
	Boxes() (Boxes, error)
	Close()
}

// ARTClassifier holds one or more fixed categories.
type ARTClassifier interface {
	// Classify finds each pattern's winner. If pending is nil, it waits for the device.
	Classify(ctx context.Context, patterns Input[int32], matches []Match, pending *Pending) error
	Close()
}
