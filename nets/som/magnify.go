package som

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// magnified trains a map of tiny values on larger ones. The gain is a power of two, so it rounds nothing.
type magnified struct {
	kernel.SOM
	gain, distanceGain float64
}

// newTrainingMap puts the weights on a device, to be trained on rows.
func newTrainingMap(backend kernel.Backend, config kernel.SOMConfig, weights, rows model.Patterns) (kernel.SOM, error) {
	gain := model.Magnification(0, weights, rows)
	resident, err := backend.NewSOM(config, model.Times(weights.Values, gain))
	switch {
	case err != nil || gain == 1:
		return resident, err
	case config.Metric == kernel.Cosine:
		return magnified{resident, gain, 1}, nil
	}
	return magnified{resident, gain, gain}, nil
}

func (m magnified) Search(ctx context.Context, patterns []float32, found []kernel.Nearest) error {
	err := m.SOM.Search(ctx, model.Times(patterns, m.gain), found)
	for i := range found {
		found[i].Distance = float32(float64(found[i].Distance) / m.distanceGain)
	}
	return err
}

func (m magnified) Online(ctx context.Context, patterns []float32, steps []kernel.SOMStep) error {
	return m.SOM.Online(ctx, model.Times(patterns, m.gain), steps)
}

func (m magnified) Batch(ctx context.Context, patterns []float32, radii []float64, done func() error) error {
	return m.SOM.Batch(ctx, model.Times(patterns, m.gain), radii, done)
}

func (m magnified) Weights() ([]float32, error) {
	weights, err := m.SOM.Weights()
	return model.Times(weights, 1/m.gain), err
}
