package kernel

import "context"

// MatrixBackend is a back end that keeps matrices in memory of its own.
type MatrixBackend interface {
	// NewMatrix copies the values, or has zeros if they are nil. Both sizes are at least 1.
	NewMatrix(rows, cols int, values []float32) (Matrix, error)
	// MultiplyInto is Multiply, with a c that is neither a nor b. It may return before the device is done.
	MultiplyInto(ctx context.Context, p Product, a, b Matrix, bias []float32, c Matrix) error
}

// Matrix is dense rows on a device. It is safe for concurrent use, and each call sees what earlier ones wrote.
type Matrix interface {
	Read(values []float32) error
	// FirstNotFinite gives the index of the first NaN or infinity, or −1.
	FirstNotFinite(ctx context.Context) (int, error)
	// Sum, Min and Max are [Reductions]. They and Summarize need finite values.
	Sum(ctx context.Context) (float32, error)
	Min(ctx context.Context) (Extreme, error)
	Max(ctx context.Context) (Extreme, error)
	Summarize(ctx context.Context) ([]Summary, error)
	// SumGroups takes each row's group, and adds the row to that group's row of sums. It needs finite values.
	SumGroups(ctx context.Context, groups []int32, sums []float64) error
	// CheckScaled and ReadScaled take rows of this matrix. Those to be read must pass the check.
	CheckScaled(ctx context.Context, rows Scaled) (Checked, error)
	// On a Grid, the patterns hold the integers' bits.
	ReadScaled(ctx context.Context, rows Scaled, patterns []float32) error
	Close()
}

// Summary describes a column. Sum and Squares are of its values less Origin, which is the first of them.
type Summary struct {
	Least, Greatest, Origin float32
	Sum, Squares            float64
}

// Scaled describes patterns that a device makes from a matrix: (x − Offset)/Span · Gain, then over the row's length
// if Unit is set, in which case the offsets are 0. They have about 44 good bits before they are rounded, and one that is denormal is 0.
type Scaled struct {
	Matrix Matrix
	// The rows are Count from First on or, if there is a List, those that it names.
	First, Count int
	List         []int32

	Offset, Span []float64
	Gain         float64
	Unit         bool
	// Constants take the place of their features' finite values, before anything else is done.
	Constants []Constant
	// Grid, if set, gives Fuzzy ART's integers: each value times Grid, rounded half up and held to [0, Grid].
	Grid int32

	Stride int
	// Tail has the values that follow each pattern's features, up to Stride. If it is nil they are zeros.
	Tail []float32
}

// Constant is a feature that has one value in every pattern.
type Constant struct {
	Feature int
	Value   float32
}

// TailLength is the number of values after a pattern's features.
func (s Scaled) TailLength() int { return s.Stride - len(s.Span) }

// Row is the row of the matrix that pattern i comes from.
func (s Scaled) Row(i int) int {
	if s.List != nil {
		return int(s.List[i])
	}
	return s.First + i
}

// Part returns some consecutive patterns.
func (s Scaled) Part(first, count int) Scaled {
	s.First, s.Count = s.First+first, count
	if s.List != nil {
		s.List = s.List[first:][:count]
	}
	if s.Tail != nil {
		s.Tail = s.Tail[first*s.TailLength():][:count*s.TailLength()]
	}
	return s
}

// Select returns the chosen patterns, without their tails.
func (s Scaled) Select(chosen []int) Scaled {
	list := make([]int32, len(chosen))
	for i, pattern := range chosen {
		list[i] = int32(s.Row(pattern))
	}
	s.Count, s.List, s.Tail = len(list), list, nil
	return s
}

// Checked is what a pass over some patterns found.
type Checked struct {
	// Bad says that a value is not finite or, without a Grid, is past MaxValue once scaled. The next three are of the first.
	Bad          bool
	Row, Feature int // in the matrix
	Value        float32
	// Clamped counts the values that were held to the Grid.
	Clamped int
}
