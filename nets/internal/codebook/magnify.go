package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// magnified trains on larger values in place of tiny ones. The gain is a power of two, so it rounds nothing.
type magnified struct {
	kernel.SOM
	gain, distanceGain float64
	stride             int
}

// Open puts the weights on a device, to be trained on rows.
func Open(backend kernel.Backend, config kernel.SOMConfig, weights model.Patterns, rows Rows) (kernel.SOM, error) {
	gain := model.Magnification(0, weights, rows.bounds)
	resident, err := backend.NewSOM(config, model.Times(weights.Values, gain))
	if err != nil {
		return nil, err
	}
	resident.SetGaps(rows.Gaps)
	switch {
	case gain == 1:
		return resident, nil
	case config.Metric == kernel.Cosine: // an angle does not grow with the gain
		return magnified{resident, gain, 1, config.Stride()}, nil
	}
	return magnified{resident, gain, gain, config.Stride()}, nil
}

func (m magnified) magnify(patterns kernel.Input[float32]) kernel.Input[float32] {
	if patterns.Scaled != nil {
		patterns.Scaled = new(*patterns.Scaled)
		patterns.Scaled.Gain = m.gain
		return patterns
	}
	return kernel.OnHost(model.Times(patterns.All(m.stride), m.gain))
}

func (m magnified) Search(ctx context.Context, patterns kernel.Input[float32], winnersOnly bool, found []kernel.Nearest) error {
	err := m.SOM.Search(ctx, m.magnify(patterns), winnersOnly, found)
	for i := range found {
		found[i].Distance = float32(float64(found[i].Distance) / m.distanceGain)
	}
	return err
}

func (m magnified) Online(ctx context.Context, patterns kernel.Input[float32], steps []kernel.SOMStep) error {
	return m.SOM.Online(ctx, m.magnify(patterns), steps)
}

func (m magnified) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	return m.SOM.Batch(ctx, m.magnify(patterns), radii, done)
}

// AddSums leaves the sums magnified, as Update takes them.
func (m magnified) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	return m.SOM.AddSums(ctx, model.Times(patterns, m.gain), sums)
}

func (m magnified) Weights() ([]float32, error) {
	weights, err := m.SOM.Weights()
	return model.Times(weights, 1/m.gain), err
}
