package kernel

import "context"

// Metric is a distance between a pattern and a row.
type Metric int

// The metrics, numbered as in glsl/som.glsl.
const (
	Euclidean Metric = iota
	Manhattan
	Cosine // 1 − cos, which is ½|x̂ − ŵ|²; 1 if either vector is zero
)

// Rows are Stride values apart, with zeros after their features. Stride may equal Features, as in a model file.
type Rows struct {
	Values           []float32
	Features, Stride int
}

// Len is the number of rows.
func (r Rows) Len() int { return len(r.Values) / r.Stride }

// Row returns a row's features.
func (r Rows) Row(i int) []float32 { return r.Values[i*r.Stride:][:r.Features] }

// Padded returns the rows as patterns, and copies them only if they lack the padding.
func (r Rows) Padded() []float32 {
	stride := Stride(r.Features)
	if r.Stride == stride {
		return r.Values
	}
	padded := make([]float32, r.Len()*stride)
	for i := range r.Len() {
		copy(padded[i*stride:], r.Row(i))
	}
	return padded
}

// Neighbor is a row and its distance.
type Neighbor struct {
	Distance float32
	Row      int32
}

// Index finds nearest rows, exactly: it orders them by the distance that real arithmetic gives for the float32 values,
// however large or small those are, and rows at one distance by their number. So all back ends find the same rows.
// Only the distances that it reports are rounded, and they never fall from one neighbour to the next.
type Index interface {
	// Nearest gives k neighbours for each query, nearest first. There are at least k rows.
	Nearest(ctx context.Context, queries Input[float32], k int, found []Neighbor) error
	Close()
}
