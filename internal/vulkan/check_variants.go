package vulkan

import (
	"fmt"
	"math"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// These turn a job's sizes into those of its variant's small case. Each case has at least two workgroups wherever a job can.

const (
	// mostCheckedFeatures bounds a case whose shaders are built for one number of features.
	mostCheckedFeatures = 1000
	// tileFeatures is for the shaders that take any number. It leaves the last slab ragged.
	tileFeatures = 37
	// checkedQueries fills a workgroup of a GPU, and starts another.
	checkedQueries = 131
)

var (
	sumVariant      = variant{kernel: "reduce", small: conformance.SmallSum()}
	extremesVariant = variant{kernel: "reduce", small: conformance.SmallExtremes()}
)

// checkedKind takes the fastest first pass that passes. small gives the case for some rows, of some features.
func (e *searcher) checkedKind(s *stream, queries int, job search, features int, small func(rows, features int) conformance.Case) search {
	for _, job.kind = range e.suitableKinds(queries) {
		v, steered := variant{kernel: "search"}, e.shape
		steered.rankGroups = 4 // so that each has queries, and some must go on in a second dispatch
		v.steer = func(b *backend) { b.shape = steered }
		switch job.kind {
		case inCooperativeMatrices:
			v.small, v.fastPath = small(minCooperativeRows+tileRows, tileFeatures), "cooperative matrices"
			v.choice = "in cooperative matrices"
		case inTiles:
			v.small, v.fastPath = small(2*tileRows+32, tileFeatures), "the search's tiles"
			v.choice = "in tiles"
		case inRegisters:
			steered.scanTiles, steered.fewRows = false, math.MaxInt*oneIf(e.depth(job) > 3)
			v.small, v.choice = small(96, min(features, mostCheckedFeatures)), fmt.Sprintf("in registers, %d held, %d listed", e.registerScan().held, e.depth(job))
		}
		if s.passes(v) {
			break
		}
	}
	return job
}

func (ix *index) checkedSearch(s *stream, queries, k int) search {
	return ix.checkedKind(s, queries, search{k: k}, ix.features, func(rows, features int) conformance.Case {
		return conformance.SmallSearch(rows, features, checkedQueries, min(k, ix.shape.maxPicked+1), ix.metric)
	})
}

// smallMap is this map, with other sizes.
func (m *som) smallMap(units, features int) conformance.SmallMap {
	const width = 8
	small := conformance.SmallMap{SOMConfig: m.config, Gaps: m.units.gaps}
	small.Width, small.Height, small.Features = width, 2*ceilDiv(units, 2*width), features
	return small
}

func (m *som) checkedSearch(s *stream, patterns, k int) search {
	return m.units.checkedKind(s, patterns, search{k: k}, m.config.Features, func(units, features int) conformance.Case {
		return m.smallMap(units, features).Search(checkedQueries)
	})
}

func (m *som) checkedBatch(s *stream, patterns int) search {
	return m.units.checkedKind(s, patterns, search{k: 1, onDevice: true}, m.config.Features, func(units, features int) conformance.Case {
		return m.smallMap(units, features).Batch(checkedQueries)
	})
}

func (m *som) checkedOnlineShader(s *stream) streamShader[somOnlineConstants, somOnlinePush] {
	features := min(m.config.Features, mostCheckedFeatures)
	small := m.smallMap(maxLoneQuads/(kernel.Stride(features)/4)+1, features)
	if m.fitsOneWorkgroup() {
		small.Lattice = m.config.Lattice
	}
	v := variant{kernel: "online", small: small.Online()}
	inSubgroups := v
	inSubgroups.choice, inSubgroups.fastPath = "in subgroups", "subgroup arithmetic"
	if m.features.SubgroupArithmetic && s.passes(inSubgroups) {
		return somOnlineSubgroups
	}
	v.steer = func(b *backend) { b.features.SubgroupArithmetic = false }
	s.check(v)
	return somOnline
}

func (p *parzen) tilesVariant() variant {
	return variant{
		kernel: "parzen", small: conformance.SmallParzen(tileFeatures, checkedQueries, p.regression, false), choice: "in tiles", fastPath: "the tiles of Parzen windows",
	}
}

// registersVariant is the scan in registers or, with far, the scan for queries that are far from every row.
func (p *parzen) registersVariant(far bool, held int) variant {
	return variant{
		kernel: "parzen", small: conformance.SmallParzen(min(p.features, mostCheckedFeatures), checkedQueries, p.regression, far),
		choice: fmt.Sprintf("in registers, %d held", held),
		steer:  func(b *backend) { b.shape.scanTiles, b.shape.fullGroups = false, math.MaxInt32*oneIf(held == 1) },
	}
}

func (c *artClassifier) variant(rowsPerGroup int) variant {
	return variant{
		kernel: "art", small: conformance.SmallARTClassifier(c.Features, 2*rowsPerGroup+3), choice: fmt.Sprintf("in workgroups of %d", rowsPerGroup),
		steer: func(b *backend) { b.shape.classifyLeast, b.shape.fullGroups = rowsPerGroup, math.MaxInt32 },
	}
}

func wideARTVariant(features int) variant {
	return variant{kernel: "art", small: conformance.SmallARTClassifier(min(features, mostCheckedFeatures), checkedQueries)}
}

func artLearnerVariant(features int) variant {
	return variant{kernel: "art", small: conformance.SmallARTLearner(min(features, mostCheckedFeatures))}
}

// smallLayers keeps each layer's alignment, which specialises its products. Every product also has a check of its own.
func smallLayers(l kernel.Layers) kernel.Layers {
	const mostLayers, mostNeurons = 3, 32
	sizes := l.Sizes
	l.Sizes = nil
	for i, size := range sizes {
		if i < mostLayers || i == len(sizes)-1 {
			l.Sizes = append(l.Sizes, min(size, mostNeurons+size%4))
		}
	}
	return l
}

func predictionVariant(layers kernel.Layers, nets int) variant {
	return variant{kernel: "mlp", small: conformance.SmallPrediction(smallLayers(layers), min(nets, 2), checkedQueries)}
}

// smallTraining keeps what specialises the shaders of the trainer's scheme.
func (t *trainer) smallTraining() kernel.MLPTraining {
	c := t.training
	scheme, inOneKernel := t.scheme.(small)
	if !inOneKernel {
		c.Layers, c.Scheme, c.Nets, c.NetsPerGroup, c.Batch = smallLayers(c.Layers), kernel.Batched, min(c.Nets, 2), 0, checkedQueries
		return c
	}
	c.Scheme = kernel.PerWorkgroup
	if scheme.team == 1 {
		c.Scheme = kernel.PerInvocation
	}
	c.Nets, c.NetsPerGroup, c.Batch = min(c.Nets, scheme.perGroup+1), scheme.perGroup, min(c.Batch, maxAtOnce+3)
	return c
}

func (t *trainer) variant() variant {
	return variant{kernel: "mlp", small: conformance.SmallTraining(t.smallTraining())}
}

func (t *stepper) variant() variant {
	return variant{kernel: "mlp", small: conformance.SmallStepper(t.smallTraining())}
}

func visionVariant(small conformance.Case) variant { return variant{kernel: "vision", small: small} }

func matrixVariant(small conformance.Case) variant { return variant{kernel: "matrix", small: small} }
