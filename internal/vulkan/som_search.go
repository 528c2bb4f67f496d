package vulkan

import (
	"context"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// bestTwo is the struct of glsl/som_search.glsl.
type bestTwo struct {
	kernel.Nearest
	_ float32
}

func (s *som) Search(ctx context.Context, patterns []float32, found []kernel.Nearest) error {
	results := make([]bestTwo, min(len(found), s.chunkRows()))
	for chunk := range slices.Chunk(patterns, s.chunkRows()*s.config.Stride()) {
		results = results[:len(chunk)/s.config.Stride()]
		if err := s.patterns.upload(s.device, raw(chunk)); err != nil {
			return err
		}
		if err := s.search(ctx, s.patterns, results); err != nil {
			return err
		}
		for i, result := range results {
			found[i] = result.Nearest
		}
		found = found[len(results):]
	}
	return nil
}

// searchPlan is a search kernel and how to cut the units into runs for it.
type searchPlan struct {
	pipeline     pipeline[somSearchPush]
	rowsPerGroup int
	run          int
	uniform      bool
}

func (s *som) planSearch(rows int) (plan searchPlan, err error) {
	if s.quads <= maxRegisterQuads {
		held := s.shape.rowsInRegisters(s.quads)
		// A window starts on the device's alignment, which may be before the run.
		plan = searchPlan{rowsPerGroup: held * s.shape.lanes, run: (windowBytes - s.device.Limits().Alignment) / (16 * s.quads), uniform: true}
		plan.pipeline, err = somSearch.build(s.backend, somSearchConstants{somConstants: s.constants(), rows: held})
		return plan, err
	}
	tile := max(1, 4/quadsPerIteration(s.quads))
	tiles := min(maxLoopIterations/quadIterations(s.quads), s.searchPacer.budget()/(rows*tile*s.quads))
	plan = searchPlan{rowsPerGroup: tile * s.shape.lanes, run: tile * max(1, tiles)}
	plan.pipeline, err = somSearchWide.build(s.backend, somSearchWideConstants{somConstants: s.constants(), rows: tile, tile: tile})
	return plan, err
}

// search fills results for the patterns at the start of a buffer.
func (s *som) search(ctx context.Context, patterns scratch, results []bestTwo) error {
	rows, units := len(results), s.weights
	plan, err := s.planSearch(rows)
	if err := errors.Join(err, s.results.reserve(s.device, len(raw(results)))); err != nil {
		return err
	}
	if s.config.Metric == kernel.Cosine {
		if err := s.findDirections(patterns, rows); err != nil {
			return err
		}
		patterns, units = s.patternDirections, s.unitDirections
	}
	if err := s.searchPacer.each(ctx, s.device, ceilDiv(s.config.Units(), plan.run), func(commands *vk.Commands, run int) int {
		first := run * plan.run
		count, skip, bound := min(plan.run, s.config.Units()-first), 16*s.quads*first, units.All()
		if plan.uniform {
			start := skip - skip%s.device.Limits().Alignment
			skip, bound = skip-start, units.Range(start, windowBytes)
		}
		push := somSearchPush{patternCount: rows, firstUnit: first, unitCount: count, skip: skip / 16, lastRun: first+count == s.config.Units()}
		plan.pipeline.dispatch(commands, groups(ceilDiv(rows, plan.rowsPerGroup)), push, patterns.All(), bound, s.results.All())
		return max(rows, plan.rowsPerGroup) * count * s.quads
	}); err != nil {
		return err
	}
	return s.results.Read(0, raw(results))
}

func (s *som) findDirections(patterns scratch, rows int) error {
	const zeroMark = 4 // opposite for patterns and units, so that two zeros are far apart too
	normalise, err := somDirection.build(s.backend, s.constants())
	units := s.config.Units()
	if err := errors.Join(err, s.reserveMap(&s.unitDirections, units), s.patternDirections.reserve(s.device, 16*s.quads*rows)); err != nil {
		return err
	}
	commands := s.device.NewCommands()
	normalise.dispatch(commands, groups(ceilDiv(rows, s.shape.lanes)), somDirectionPush{count: rows, mark: zeroMark}, patterns.All(), s.patternDirections.All())
	if !s.directionsFresh {
		normalise.dispatch(commands, groups(ceilDiv(units, s.shape.lanes)), somDirectionPush{count: units, mark: -zeroMark}, s.weights.All(), s.unitDirections.All())
	}
	err = commands.Run()
	s.directionsFresh = err == nil
	return err
}
