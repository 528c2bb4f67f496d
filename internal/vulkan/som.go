package vulkan

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// som keeps a map's weights on the device. Its shaders are built when they are first needed.
type som struct {
	*backend
	config kernel.SOMConfig
	quads  int
	units  searcher // over the weights or, for cosine, their directions

	searchPacer, trainPacer pacer
	// training is the Batch call in progress, whose callback may ask for the weights and the hits.
	training *somBatch

	patterns                                 inputRing
	weights, unitDirections, steps, partials scratch
}

func (b *backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	m := &som{backend: b, config: config, quads: config.Stride() / 4}
	features := config.Features + oneIf(config.Metric == kernel.Cosine)
	m.units.stored = stored{backend: b, features: features, quads: kernel.Stride(features) / 4, metric: config.Metric}
	m.units.rows = chunks{buffers: make([]scratch, 1), rows: config.Units(), total: config.Units()}
	s := b.newStream(context.Background(), &m.trainPacer)
	m.reserveMap(s, &m.weights, config.Units()*m.quads)
	s.upload(&m.weights, raw(weights))
	return finishSetup[kernel.SOM](s, m)
}

// reserveMap is reserve, in quads, for a buffer whose size follows from the map's.
func (m *som) reserveMap(s *stream, buffer *scratch, quads int) {
	if s.err == nil && 16*quads > largestBinding(m.device) {
		s.err = fmt.Errorf("%w: a map of %dx%d with %d features needs %d bytes in one binding, and the device allows %d; "+
			"use a smaller grid or the cpu device", vk.ErrOutOfMemory, m.config.Width, m.config.Height, m.config.Features, 16*quads, largestBinding(m.device))
	}
	s.reserve(buffer, 4*quads)
}

func (m *som) latticeConstants() latticeConstants {
	return latticeConstants{hexagonal: m.config.Hexagonal, toroidal: m.config.Toroidal}
}

func (m *som) Weights() ([]float32, error) {
	weights, s := make([]float32, m.config.Units()*m.config.Stride()), m.newStream(context.Background(), &m.trainPacer)
	if m.training != nil {
		s = m.training.stream
	}
	s.read(m.weights, raw(weights))
	return weights, s.finish()
}

func (m *som) Close() {
	m.units.close()
	m.patterns.Close()
	closeAll(m.weights, m.unitDirections, m.steps, m.partials)
}

func (m *som) SetGaps(gaps bool) { m.units.gaps = gaps }
