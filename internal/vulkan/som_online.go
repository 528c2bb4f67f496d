package vulkan

import (
	"context"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// Online submits many steps at once. The host knows each step's neighbourhood, and never its winner.
func (s *som) Online(ctx context.Context, patterns []float32, steps []kernel.SOMStep) error {
	c := s.config
	nearest, nearestErr := somNearest.build(s.backend, s.constants())
	update, updateErr := somUpdate.build(s.backend, s.latticeConstants())
	searchers := s.stepGroups(c.Units(), maxLoopIterations/(3*quadIterations(s.quads)))
	if err := errors.Join(nearestErr, updateErr, s.partials.reserve(s.device, 8*searchers)); err != nil {
		return err
	}
	s.directionsFresh = false
	for chunk := range slices.Chunk(steps, s.chunkRows()) {
		if err := s.patterns.upload(s.device, raw(patterns[:len(chunk)*c.Stride()])); err != nil {
			return err
		}
		patterns = patterns[len(chunk)*c.Stride():]
		ranges := []vk.Range{s.patterns.All(), s.weights.All(), s.partials.All()}
		if err := s.stepPacer.each(ctx, s.device, len(chunk), func(commands *vk.Commands, t int) int {
			n := c.Neighborhood(chunk[t].Radius, kernel.OnlineCutoff)
			_, columns := c.Window(0, n.ColumnReach(), c.Width)
			_, rows := c.Window(0, n.RowReach, c.Height)
			push := somStepPush{
				pattern: t * s.quads, partialCount: searchers, width: c.Width, height: c.Height,
				halfReach: n.HalfReach, rowReach: n.RowReach, halfDecay: n.HalfDecay, rowDecay: n.RowDecay, rate: chunk[t].Rate,
			}
			nearest.dispatch(commands, groups(searchers), push, ranges...)
			update.dispatch(commands, groups(s.stepGroups(columns*rows*s.quads, maxLoopIterations/2)), push, ranges...)
			return (c.Units()+columns*rows)*s.quads + stepOverhead
		}); err != nil {
			return err
		}
	}
	return nil
}

// stepGroups is the number of workgroups for items, of which a lane may take at most perLane.
func (s *som) stepGroups(items, perLane int) int {
	return max(min(ceilDiv(items, s.shape.lanes), s.shape.stepGroups), ceilDiv(items, s.shape.lanes*perLane))
}
