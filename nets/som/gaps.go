package som

import (
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// findGaps reports whether the scaled rows of x have any.
func findGaps(x nets.Matrix, scaled model.Patterns, metric Metric) (bool, error) {
	gaps := x.Gaps && slices.Contains(scaled.Values, kernel.Gap)
	if gaps && metric == Cosine {
		return false, invalid.Errorf("the data has gaps, and a row with gaps has no direction: use the euclidean or manhattan metric, or fill or skip the gaps")
	}
	return gaps, nil
}

// filled returns a copy that has each feature's mean in its gaps, for finding the first weights.
func filled(p model.Patterns) model.Patterns {
	sums, counts := make([]float64, p.Stride), make([]float64, p.Stride)
	for i, v := range p.Values {
		if v != kernel.Gap {
			sums[i%p.Stride] += float64(v)
			counts[i%p.Stride]++
		}
	}
	p.Values = slices.Clone(p.Values)
	for i, v := range p.Values {
		if v == kernel.Gap {
			p.Values[i] = float32(sums[i%p.Stride] / counts[i%p.Stride])
		}
	}
	return p
}
