package vulkan

import (
	"fmt"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// som keeps a map's weights on the device. Its shaders are built when they are first needed.
type som struct {
	*backend
	config kernel.SOMConfig
	quads  int

	searchPacer, stepPacer, smoothPacer pacer

	weights, patterns, partials, results scratch
	// For cosine: the units and the patterns, normalised to length 1.
	unitDirections, patternDirections scratch
	directionsFresh                   bool
}

func (b *backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{backend: b, config: config, quads: config.Stride() / 4}
	err := s.reserveMap(&s.weights, config.Units())
	if err == nil {
		err = s.weights.Write(0, raw(weights))
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// reserveMap makes room for cells of the map's width, and for a uniform window that starts in the last of them.
func (s *som) reserveMap(buffer *scratch, cells int) error {
	size := 16*s.quads*cells + windowBytes
	if largest := largestBinding(s.device); size > largest {
		return fmt.Errorf("%w: a map of %dx%d with %d features needs %d bytes in one binding, and the device allows %d; "+
			"use a smaller grid or the cpu device", vk.ErrOutOfMemory, s.config.Width, s.config.Height, s.config.Features, size, largest)
	}
	return buffer.reserve(s.device, size)
}

func (s *som) constants() somConstants {
	return somConstants{features: s.config.Features, metric: int(s.config.Metric), quadsPerIteration: quadsPerIteration(s.quads), localSizeX: s.shape.lanes}
}

func (s *som) latticeConstants() latticeConstants {
	return latticeConstants{somConstants: s.constants(), hexagonal: s.config.Hexagonal, toroidal: s.config.Toroidal}
}

// chunkRows is the number of patterns that go to the device at once.
func (s *som) chunkRows() int { return chunkBytes / (16 * s.quads) }

func (s *som) Weights() ([]float32, error) {
	weights := make([]float32, s.config.Units()*s.config.Stride())
	return weights, s.weights.Read(0, raw(weights))
}

func (s *som) Close() {
	closeAll(s.weights, s.patterns, s.partials, s.results, s.unitDirections, s.patternDirections)
}
