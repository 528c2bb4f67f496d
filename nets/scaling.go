package nets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// Scale says how features are scaled before a net sees them. It is fitted on the
// training data and kept in the model. The zero value asks for the default.
type Scale struct {
	Method ScaleMethod `json:"method"`
	// Low and High are the bounds for Range.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
}

// ScaleMethod is a way to scale. A feature that never varies becomes 0 under MinMax, Standard and Robust.
type ScaleMethod string

// The scaling methods.
const (
	MinMax   ScaleMethod = "minmax"   // (x − least)/(greatest − least), for each feature
	Standard ScaleMethod = "standard" // (x − mean)/(standard deviation), for each feature
	Robust   ScaleMethod = "robust"   // (x − median)/(interquartile range), for each feature; a range of 0 counts as 1
	Unit     ScaleMethod = "unit"     // each row over its Euclidean length
	Range    ScaleMethod = "range"    // (x − Low)/(High − Low), for every feature
	None     ScaleMethod = "none"
	// Shift is x − least for a feature whose large offset would cost it digits, such as a timestamp, and otherwise None.
	// Differences between rows stay in the data's own units.
	Shift ScaleMethod = "shift"
)

// Scaling is a fitted [Scale]. It maps feature j of a row to (f(x) − Offset[j])/Span[j], where f is Transforms[j].
// Under unit scaling it then divides by the row's length, in which a gap counts as the root mean square of the other values.
type Scaling struct {
	Scale
	Offset, Span []float64
	// Transforms has one for each feature, or is nil if none has any.
	Transforms []transform.Transform
	// Precise lists, in order, the features for which x has its [Matrix.Remainders] added. Those of others are passed over.
	Precise []int
	// Constants has the features that did not vary in the rows that the model has learned, each with its value there.
	// That value takes the place of x, since the model can know nothing of what another would mean.
	Constants map[int]float64
}

// Apply returns rows in scaled space, where a model's weights are. They must be in memory, have the model's features and lie in
// their transforms' domains, or else the result carries an error: see [Matrix.Err].
func (s *Scaling) Apply(x Matrix) Matrix {
	x = x.Expanded()
	if err := s.check(x); err != nil {
		return failed(x.Rows, x.Cols, err)
	}
	rows := scaler.Matrix{Cols: x.Cols, Values: x.Values, Remainders: x.Remainders}
	if i, j := scaler.FindRefused(s.Transforms, rows); i >= 0 {
		return failed(x.Rows, x.Cols, scaler.OutsideDomain(fmt.Sprintf("row %d, feature %d", i+1, j+1), x.Row(i)[j], s.Transforms[j]))
	}
	values := scaler.Apply(scaler.Scaling{Offset: s.Offset, Span: s.Span, Precise: s.Precise, Constants: s.Constants, Transforms: s.Transforms, Unit: s.Method == Unit}, rows)
	return Matrix{Rows: x.Rows, Cols: x.Cols, Values: values, Gaps: x.Gaps}
}

// Invert returns scaled rows in the data's own units, with remainders for the precise features.
// Unit scaling cannot be undone, and stays, as do the transforms before it. Errors are as for [Scaling.Apply].
func (s *Scaling) Invert(scaled Matrix) Matrix {
	scaled = scaled.Expanded()
	if err := s.check(scaled); err != nil {
		return failed(scaled.Rows, scaled.Cols, err)
	}
	x := Matrix{Rows: scaled.Rows, Cols: scaled.Cols, Values: make([]float32, len(scaled.Values))}
	for i, v := range scaled.Values {
		x.Values[i] = float32(s.InvertValue(i%x.Cols, float64(v)))
	}
	for _, j := range s.Precise {
		remainders := x.addRemainders(j)
		for i := range remainders {
			v := s.shortest(j, scaled.Row(i)[j])
			x.Row(i)[j], remainders[i] = float32(v), precision.Remainder(v)
		}
	}
	return x
}

// InvertValue is [Scaling.Invert] for one value of a feature. Where it undoes a transform, the result is within
// that one's domain and the range of float32, however far out the value lies.
func (s *Scaling) InvertValue(feature int, scaled float64) float64 {
	t, v := transform.At(s.Transforms, feature), scaler.Unscale(scaled, s.Offset[feature], s.Span[feature])
	if t.Function == transform.None || s.Method == Unit {
		return v
	}
	least := math.Nextafter32(float32(t.Bound()), math.MaxFloat32)
	return max(float64(least), min(math.MaxFloat32, t.Invert(v)))
}

// check reports whether Apply and Invert can take x.
func (s *Scaling) check(x Matrix) error {
	if err := cmp.Or(x.notInMemory(), x.Err()); err != nil {
		return err
	}
	unknown := func(feature int) bool { return feature < 0 || feature >= len(s.Span) }
	switch {
	case s == nil || len(s.Span) != len(s.Offset) || s.Transforms != nil && len(s.Transforms) != len(s.Span) ||
		slices.ContainsFunc(slices.AppendSeq(slices.Clone(s.Precise), maps.Keys(s.Constants)), unknown):
		return invalid.Errorf("the scaling was not fitted: take one from a model")
	case x.Cols != len(s.Span):
		return invalid.Errorf("the data has %d features, and the scaling %d", x.Cols, len(s.Span))
	}
	return nil
}

// shortest finds the value with the fewest digits that scales to a given one, so that whole seconds come back whole.
func (s *Scaling) shortest(feature int, scaled float32) float64 {
	const mostDigits = 17
	t, v := transform.At(s.Transforms, feature), s.InvertValue(feature, float64(scaled))
	for digits := 1; digits < mostDigits; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		if float32(scaler.Scale(t.Apply(short), s.Offset[feature], s.Span[feature])) == scaled {
			return short
		}
	}
	return v
}
