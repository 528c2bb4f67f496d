package vulkan

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// somBatch is batch training. Each epoch finds the winners a chunk at a time, takes
// the mean of each unit's patterns, and smooths the means over the lattice.
type somBatch struct {
	*som
	mean                   pipeline[somMeanPush]
	alongRows, downColumns pipeline[somSmoothPush]

	counts   []uint32 // of each unit's patterns in this epoch
	resident []scratch
	lists    meanLists

	pieces, means, logs, rowMeans, rowLogs, jobs, entries scratch
}

func (s *som) Batch(ctx context.Context, patterns []float32, radii []float64, done func() error) error {
	b := &somBatch{som: s, counts: make([]uint32, s.config.Units())}
	defer b.close()
	if err := b.prepare(); err != nil {
		return err
	}
	chunks := slices.Collect(slices.Chunk(patterns, s.chunkRows()*s.config.Stride()))
	// Data past an eighth of the device's memory is sent again each epoch.
	b.resident = make([]scratch, min(len(chunks), s.device.Info().Memory/8/chunkBytes))
	for _, radius := range radii {
		clear(b.counts)
		for i, chunk := range chunks {
			if err := b.gather(ctx, i, chunk); err != nil {
				return err
			}
		}
		if err := b.smooth(ctx, s.config.Neighborhood(radius, kernel.BatchCutoff)); err != nil {
			return err
		}
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

// rowCells is the number of cells between the two passes of smoothing.
func (b *somBatch) rowCells() int { return b.config.Units() * (1 + oneIf(b.config.Hexagonal)) }

func (b *somBatch) prepare() error {
	var errs [3]error
	c := b.config
	b.mean, errs[0] = somMean.build(b.backend, b.constants())
	b.alongRows, errs[1] = somSmooth.build(b.backend, somSmoothConstants{latticeConstants: b.latticeConstants(), alongRows: true})
	b.downColumns, errs[2] = somSmooth.build(b.backend, somSmoothConstants{latticeConstants: b.latticeConstants()})
	return errors.Join(errors.Join(errs[:]...),
		b.reserveMap(&b.means, c.Units()), b.reserveMap(&b.rowMeans, b.rowCells()), b.rowLogs.reserve(b.device, 4*b.rowCells()))
}

// gather adds a chunk of patterns to the means of their winners.
func (b *somBatch) gather(ctx context.Context, index int, chunk []float32) error {
	patterns := &b.patterns
	if index < len(b.resident) {
		patterns = &b.resident[index]
	}
	if patterns.Buffer == nil || index >= len(b.resident) {
		if err := patterns.upload(b.device, raw(chunk)); err != nil {
			return err
		}
	}
	results := make([]bestTwo, len(chunk)/b.config.Stride())
	if err := b.search(ctx, *patterns, results); err != nil {
		return err
	}
	b.lists.build(results, b.counts)
	if err := b.pieces.reserve(b.device, 16*b.quads*len(b.lists.pieces.jobs)); err != nil {
		return err
	}
	if err := b.average(ctx, b.lists.pieces, *patterns, b.pieces); err != nil {
		return err
	}
	return b.average(ctx, b.lists.units, b.pieces, b.means)
}

func (b *somBatch) average(ctx context.Context, list meanList, from, to scratch) error {
	if err := errors.Join(b.jobs.upload(b.device, raw(list.jobs)), b.entries.upload(b.device, raw(list.entries))); err != nil {
		return err
	}
	commands := b.device.NewCommands()
	b.mean.dispatch(commands, groups(ceilDiv(len(list.jobs)*b.quads, b.shape.lanes)), somMeanPush{jobCount: len(list.jobs)},
		from.All(), to.All(), b.jobs.All(), b.entries.All())
	defer kernel.Computing(ctx)()
	return commands.Run()
}

func (b *somBatch) smooth(ctx context.Context, n kernel.Neighborhood) error {
	const empty = -1e30 // as in som_smooth.comp
	logs := make([]float32, len(b.counts))
	for unit, count := range b.counts {
		logs[unit] = float32(max(empty, math.Log(float64(count))))
	}
	if err := b.logs.upload(b.device, raw(logs)); err != nil {
		return err
	}
	b.directionsFresh = false
	c := b.config
	pass := func(smooth pipeline[somSmoothPush], cells, reach int, decay float64, buffers ...vk.Range) error {
		items, taps := cells*b.quads, min(2*reach+1, max(c.Width, c.Height))
		part := min(max(b.shape.lanes, b.smoothPacer.budget()/taps), b.shape.lanes*b.device.Limits().Workgroups[0])
		return b.smoothPacer.each(ctx, b.device, ceilDiv(items, part), func(commands *vk.Commands, i int) int {
			first, end := i*part, min(items, (i+1)*part)
			push := somSmoothPush{firstItem: first, endItem: end, width: c.Width, height: c.Height, reach: reach, decay: decay, minLog: -kernel.EmptyCutoff}
			smooth.dispatch(commands, groups(ceilDiv(end-first, b.shape.lanes)), push, buffers...)
			return (end - first) * taps
		})
	}
	if err := pass(b.alongRows, b.rowCells(), n.HalfReach, n.HalfDecay, b.means.All(), b.logs.All(), b.rowMeans.All(), b.rowLogs.All()); err != nil {
		return err
	}
	return pass(b.downColumns, c.Units(), n.RowReach, n.RowDecay, b.rowMeans.All(), b.rowLogs.All(), b.weights.All(), b.logs.All())
}

func (b *somBatch) close() {
	closeAll(append(b.resident, b.pieces, b.means, b.logs, b.rowMeans, b.rowLogs, b.jobs, b.entries)...)
}
