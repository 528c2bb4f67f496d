package knn

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// space is where a model's rows are searched: scaled space or, for the cosine metric, the directions of its vectors. Between
// directions, 1 − cos is half the squared Euclidean distance.
type space struct {
	features int // without the axis that zero rows may have
	metric   kernel.Metric
	cosine   bool
	// directions says that every vector has a length of 1 or 0. normalises says that the scaling has not seen to that.
	directions, normalises bool

	scaling nets.Scaling
	// offsets is Σ|offset/span| over the features that are read as float32. It bounds what that rounding is in scaled space.
	offsets float64
}

func newSpace(common *model.Common, metric Metric) *space {
	unit := common.Scaling.Method == nets.Unit
	s := &space{features: common.Features, cosine: metric == Cosine, scaling: common.Scaling}
	s.directions, s.normalises = s.cosine || unit, s.cosine && !unit
	if metric == Manhattan {
		s.metric = kernel.Manhattan
	}
	for j, offset := range s.scaling.Offset {
		_, constant := s.scaling.Constants[j]
		if !constant && !s.isPrecise(j) {
			s.offsets += math.Abs(offset / s.scaling.Span[j])
		}
	}
	return s
}

func (s *space) isPrecise(feature int) bool {
	_, found := slices.BinarySearch(s.scaling.Precise, feature)
	return found
}

// searched returns a model's rows as the index holds them, and copies them only if they must change.
func (s *space) searched(rows model.Patterns) model.Patterns {
	if s.normalises {
		rows.Values = slices.Clone(rows.Values)
		for i := range rows.Rows {
			normalise(rows.Row(i))
		}
	}
	if s.directions {
		return model.WithZeroAxis(rows)
	}
	return rows
}

// scaler pads the queries to match the searched rows.
func (s *space) scaler(searched model.Patterns) *scaler.Scaler[float32] {
	return scaler.New(model.ScalingView(&s.scaling), kernel.Stride(searched.Features), false)
}

func normalise(vector []float32) {
	squares := 0.0
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	if squares == 0 {
		return
	}
	gain := 1 / math.Sqrt(squares)
	for j, v := range vector {
		vector[j] = float32(float64(v) * gain)
	}
}

// onZeroAxis is 1 for a zero row among directions, and otherwise 0.
func (s *space) onZeroAxis(row []float32) float64 {
	if len(row) > s.features {
		return float64(row[s.features])
	}
	return 0
}

// rightAngle is the index's distance between two axes. A zero query is that far from every row.
func (s *space) rightAngle() float32 {
	if s.metric == kernel.Manhattan {
		return 2
	}
	return math.Sqrt2
}

// inMetric turns an index's distance into the model's. Directions that are parallel, or for cosine at a right angle, but for their
// rounding are made exactly so.
func (s *space) inMetric(distance float64) float64 {
	switch half := distance * distance / 2; {
	case s.directions && distance < 2*directionError:
		return 0
	case !s.cosine:
		return distance
	case math.Abs(half-1) < 4*directionError:
		return 1
	default:
		return min(2, half)
	}
}
