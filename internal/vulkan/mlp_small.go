package vulkan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// netConstants are those of glsl/small_net.glsl.
func netConstants(l kernel.Layers) []int {
	sizes := make([]int, kernel.MaxSmallLayers+1)
	copy(sizes, l.Sizes)
	return append(sizes, int(l.Activation), flag(l.Squared))
}

// small trains each net within one invocation, or within one workgroup. A run may span many batches.
type small struct {
	*trainer
	perGroup int // nets
	team     int // invocations for a net
	atOnce   int // rows
	runRows  int
}

// serialWork bounds the parameters times the rows that one invocation takes in a dispatch, to keep clear of the watchdog.
const serialWork = 1 << 20

// mostInRegisters bounds the parameters of a net in one invocation.
const mostInRegisters = 128

func (t *trainer) perInvocation() (small, bool) {
	s := small{trainer: t, perGroup: cmp.Or(t.training.NetsPerGroup, t.shape.netLanes), team: 1, atOnce: 1, runRows: min(maxLoopTurns, serialWork/t.Parameters())}
	return s, t.Count() <= kernel.MaxSmallLayers && t.Parameters() <= mostInRegisters && s.perGroup <= t.widestGroup()
}

func (b *backend) widestGroup() int {
	return min(b.device.Limits().Invocations, b.device.Limits().WorkgroupSize[0])
}

func (t *trainer) perWorkgroup() (small, bool) {
	const mostAtOnce, mostOwned, leastTeam = 16, 32, 4
	s, size, room := small{trainer: t, team: leastTeam, atOnce: min(t.training.Batch, mostAtOnce)}, t.Parameters(), t.device.Limits().SharedMemory/4
	values := kernel.MaxSmallLayers + 1
	for _, count := range t.Sizes {
		values += count
	}
	for s.atOnce > 1 && (size+2*s.atOnce*values)*max(1, t.training.NetsPerGroup) > room {
		s.atOnce /= 2
	}
	widest := t.shape.teamLanes / max(1, t.training.NetsPerGroup)
	for s.team < s.atOnce || s.team*mostOwned < size || 2*s.team <= widest && s.team < s.atOnce*t.Widest() {
		s.team *= 2
	}
	shared := size + 2*s.atOnce*values
	s.perGroup = cmp.Or(t.training.NetsPerGroup, max(1, min(t.shape.teamLanes/s.team, room/shared, t.training.Nets/t.shape.fullGroups)))

	turns := outputTurns(t.Layers) + s.atOnce + ceilDiv(s.atOnce*t.Features(), s.team) + 8
	for i := range t.Count() {
		turns += ceilDiv(s.atOnce*t.Sizes[i+1], s.team)*(t.Sizes[i]+3) + ceilDiv(s.atOnce*t.Sizes[i], s.team)*(t.Sizes[i+1]+2) + 2
	}
	// Short batches and the ends of epochs can cut the rows into three times as many pieces.
	s.runRows = s.atOnce * ((maxLoopTurns-shared)/turns - 2) / 3
	return s, t.Count() <= kernel.MaxSmallLayers && s.perGroup*shared <= room && s.perGroup*s.team <= t.widestGroup() && s.runRows > 0
}

// chooseScheme weighs the dispatches that a batch of matrix products needs against the little of the device that a few small nets use.
func (t *trainer) chooseScheme() (scheme, error) {
	c := t.training
	alone, fitsAlone := t.perInvocation()
	teams, fitsTeam := t.perWorkgroup()
	switch automatic := c.Scheme == kernel.AnyScheme; {
	case fitsAlone && (c.Scheme == kernel.PerInvocation || automatic && t.shape.suitsInvocations(c)):
		return alone, nil
	case fitsTeam && (c.Scheme == kernel.PerWorkgroup || automatic && t.shape.suitsWorkgroups(c)):
		return teams, nil
	case automatic || c.Scheme == kernel.Batched:
		return batched{t}, nil
	}
	return nil, fmt.Errorf("a net of %d layers and %d weights is too large for that scheme, which takes %d layers and about %d weights; leave the scheme to be chosen",
		t.Count(), t.Parameters(), kernel.MaxSmallLayers, map[bool]int{true: mostInRegisters, false: t.device.Limits().SharedMemory / 5}[c.Scheme == kernel.PerInvocation])
}

func (t small) longest(int) int { return min(t.runRows, max(1, t.blockValues/t.ExampleStride())) }

func (t small) slots() int { return t.atOnce }

func (t small) present(s *stream, herd int, r run) {
	c, h := t.training, t.herds[herd]
	name, own := "mlp_workgroup", []int{t.perGroup, t.atOnce}
	if t.team == 1 {
		name, own = "mlp_invocation", []int{flag(r.learn), flag(c.Batch == 1)}
	}
	share := func(beta float64) int { return bits(1 - math.Pow(beta, float64(r.step+1))) }
	s.groups(s.shader(name, t.perGroup*t.team, slices.Concat(netConstants(t.Layers), []int{int(c.Optimizer), flag(c.Momentum != 0)}, own)...),
		ceilDiv(h.nets, t.perGroup), t.perGroup*r.rows*(t.Parameters()+16*t.team),
		[]int{h.nets, r.first, r.rows, flag(r.learn), r.place, c.Rows, c.Batch, bits(c.Rate), bits(c.Momentum), bits(c.L2), share(0.9), share(0.999)},
		r.examples, h.state, t.losses[herd])
}
