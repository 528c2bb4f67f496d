package vulkan

import (
	"context"
	"iter"

	"github.com/vkann/vkann/internal/kernel"
)

// somBatch is batch training, all on the device. Each epoch finds the winners a batch at a time, takes
// the mean of each unit's patterns, and smooths the means over the lattice.
type somBatch struct {
	*som
	stream    *stream
	search    search
	cellQuads int // of a mean; with gaps, twice a pattern's (glsl/som_gaps_split.comp)
	slices    int // of a batch, which are gathered side by side
	resident  []scratch

	marks, means, counts, logs, rowMeans, rowLogs scratch
	pairs                                         scratch // for gaps
}

const (
	// summaryRows is the rows under one word of the summary in glsl/som_marks.glsl.
	summaryRows = 1 << 10
	// maxSliceRows bounds the rows in one sum, however many a unit wins.
	maxSliceRows = 8 * summaryRows
	// maxMarkWords and maxSliceQuads bound the memory for the marks, and for all slices' means.
	maxMarkWords, maxSliceQuads = 1 << 23, 1 << 20
)

// newBatch starts a call that takes a number of patterns.
func (m *som) newBatch(ctx context.Context, patterns int) *somBatch {
	s := m.newStream(ctx, &m.trainPacer)
	m.training = &somBatch{som: m, stream: s, search: m.checkedBatch(s, patterns), cellQuads: m.quads * (1 + oneIf(m.units.gaps))}
	return m.training
}

func (m *som) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	stride := m.config.Stride()
	all := inputOf(patterns, stride)
	b := m.newBatch(ctx, all.rows)
	defer b.close()
	s, batchRows := b.stream, b.plan(all.rows)
	// Data past an eighth of the device's memory is sent or scaled again each epoch.
	b.resident = make([]scratch, 0, min(ceilDiv(all.rows, batchRows), m.device.Info().Memory/8/(4*batchRows*stride)))
	b.prepare(s)
	for _, radius := range radii {
		b.findMeans(s, all, batchRows)
		b.smooth(s, m.config.Neighborhood(radius, kernel.BatchCutoff))
		if s.err == nil {
			s.err = ctx.Err()
		}
		if s.err != nil {
			break
		}
		if err := done(); err != nil {
			_ = s.finish() // the weights are those of the epochs that were reported
			return err
		}
	}
	return s.finish()
}

func (m *som) Hits() ([]int, error) {
	b, hits := m.training, make([]int, m.config.Units())
	counts := make([]uint32, b.slices*len(hits)*b.cellQuads)
	b.stream.read(b.counts, raw(counts))
	err := b.stream.finish()
	for cell := range b.slices * len(hits) {
		hits[cell%len(hits)] += int(counts[cell*b.cellQuads])
	}
	return hits, err
}

// plan chooses the slices, and returns the rows in a batch.
func (b *somBatch) plan(rows int) int {
	units := b.config.Units()
	mostSlices := max(1, maxSliceQuads/(units*b.cellQuads))
	most := max(1, min(b.units.mostQueries(b.search), chunkBytes/(16*b.cellQuads), 32*max(1, maxMarkWords/units), mostSlices*maxSliceRows))
	batchRows := max(1, ceilDiv(rows, max(1, ceilDiv(rows, most))))
	filling := min(ceilDiv(b.shape.scanGroups*b.shape.lanes, units*b.cellQuads), ceilDiv(batchRows, summaryRows), mostSlices)
	b.slices = max(filling, ceilDiv(batchRows, maxSliceRows))
	return batchRows
}

// rowCells is the number of cells between the two passes of smoothing.
func (b *somBatch) rowCells() int { return b.config.Units() * (1 + oneIf(b.config.Hexagonal)) }

func (b *somBatch) prepare(s *stream) {
	b.reserveMap(s, &b.means, b.slices*b.config.Units()*b.cellQuads)
	b.reserveMap(s, &b.rowMeans, b.rowCells()*b.cellQuads)
	s.reserve(&b.logs, b.config.Units())
	s.reserve(&b.rowLogs, b.rowCells())
}

// batches feeds the patterns to the device. The first batches stay there, as far as resident has room.
func (b *somBatch) batches(s *stream, all input, batchRows int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for first, part := range all.parts(batchRows) {
			next, i := batch{first: first, count: part.rows}, first/batchRows
			if i == len(b.resident) && i < cap(b.resident) {
				b.resident = append(b.resident, scratch{})
				s.feed(&b.resident[i], part)
			}
			if i < len(b.resident) {
				next.patterns = b.resident[i]
			} else {
				next.patterns = s.feedNext(&b.patterns, part)
			}
			if s.err != nil || !yield(next) {
				return
			}
		}
	}
}

// findMeans leaves the mean of each unit's patterns, and their count.
func (b *somBatch) findMeans(s *stream, all input, batchRows int) {
	units := b.config.Units()
	s.zero(&b.counts, b.slices*units*b.cellQuads)
	b.searchAll(s, b.search, b.batches(s, all, batchRows), func(w *workspace) { b.gather(s, w) })
	somMean.on(s, none{}).items(units*b.cellQuads, 4*b.slices, somMeanPush{units: units, quads: b.cellQuads, slices: b.slices}, b.means, b.counts, b.logs)
}

// gather adds a batch of patterns to the means of their winners.
func (b *somBatch) gather(s *stream, w *workspace) {
	patterns, layout := &w.patterns, markLayout{rowCount: w.count, units: b.config.Units()}
	if quads := layout.rowCount * b.quads; b.units.gaps {
		b.reserveMap(s, &b.pairs, 2*quads)
		somGapsSplit.on(s, none{}).items(quads, 4, somGapsSplitPush{quads: quads}, *patterns, b.pairs)
		patterns = &b.pairs
	}
	s.zero(&b.marks, layout.units*(ceilDiv(layout.rowCount, 32)+ceilDiv(layout.rowCount, summaryRows)))
	somMark.on(s, none{}).items(layout.rowCount, 8, layout, w.found, b.marks)
	somGather.on(s, none{}).items(b.slices*layout.units*b.cellQuads, 8+4*layout.rowCount/layout.units/b.slices,
		somGatherPush{markLayout: layout, quads: b.cellQuads, slices: b.slices}, *patterns, b.marks, b.means, b.counts)
}

func (b *somBatch) smooth(s *stream, n kernel.Neighborhood) {
	b.units.forgetRows()
	c := b.config
	pass := func(alongRows bool, cells, reach int, decay float64, buffers ...scratch) {
		push := somSmoothPush{cells: cells, quads: b.cellQuads, width: c.Width, height: c.Height, reach: reach, decay: decay, minLog: -kernel.EmptyCutoff}
		somSmooth.on(s, somSmoothConstants{latticeConstants: b.latticeConstants(), alongRows: alongRows}).
			items(cells*b.cellQuads, 8*min(2*reach+1, max(c.Width, c.Height)), push, buffers...)
	}
	pass(true, b.rowCells(), n.HalfReach, n.HalfDecay, b.means, b.logs, b.rowMeans, b.rowLogs)
	if !b.units.gaps {
		pass(false, c.Units(), n.RowReach, n.RowDecay, b.rowMeans, b.rowLogs, b.weights, b.logs)
		return
	}
	quads := c.Units() * b.quads
	s.zero(&b.means, 8*quads) // so that a unit with Σh = 0 has no feature present
	pass(false, c.Units(), n.RowReach, n.RowDecay, b.rowMeans, b.rowLogs, b.means, b.logs)
	somGapsDivide.on(s, none{}).items(quads, 4, somGapsDividePush{quads: quads, leastPresent: kernel.LeastPresent}, b.means, b.weights)
}

func (b *somBatch) close() {
	b.training = nil
	closeAll(append(b.resident, b.marks, b.means, b.counts, b.logs, b.rowMeans, b.rowLogs, b.pairs)...)
}
