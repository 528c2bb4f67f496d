package vulkan

import (
	"cmp"
	"fmt"

	"github.com/vkann/vkann/internal/kernel"
)

func netConstants(l kernel.Layers) smallNetConstants {
	var sizes [kernel.MaxSmallLayers + 1]int
	copy(sizes[:], l.Sizes)
	return smallNetConstants{s0: sizes[0], s1: sizes[1], s2: sizes[2], s3: sizes[3], s4: sizes[4], activation: l.Activation, outputLayer: outputLayer(l)}
}

// small trains each net within one invocation, or within one workgroup. A run may span many batches.
type small struct {
	*trainer
	perGroup int // nets
	team     int // invocations for a net
	atOnce   int // rows
	runRows  int
}

// maxSerialWork bounds the parameters times the rows that one invocation takes in a dispatch, to keep clear of the watchdog.
const maxSerialWork = 1 << 20

// maxRegisterParameters bounds the parameters of a net in one invocation.
const maxRegisterParameters = 128

// minNetLanes is the fewest nets in a workgroup of mlp_invocation. Its time is one lane's, so idle lanes cost nothing on an idle device.
const minNetLanes = 8

func (t *trainer) perInvocation() (small, bool) {
	s := small{trainer: t, perGroup: cmp.Or(t.training.NetsPerGroup, t.shape.spread(t.training.Nets, t.shape.netLanes, minNetLanes)), team: 1, atOnce: 1, runRows: min(maxLoopIterations, maxSerialWork/t.Parameters())}
	return s, t.Count() <= kernel.MaxSmallLayers && t.Parameters() <= maxRegisterParameters && s.perGroup <= t.maxWorkgroupSize()
}

func (b *backend) maxWorkgroupSize() int {
	return min(b.device.Limits().Invocations, b.device.Limits().WorkgroupSize[0])
}

// maxAtOnce bounds the rows that a workgroup takes through a net together.
const maxAtOnce = 16

func (t *trainer) perWorkgroup() (small, bool) {
	const maxOwned, minTeam = 32, 4
	s, size, room := small{trainer: t, team: minTeam, atOnce: min(t.training.Batch, maxAtOnce)}, t.Parameters(), t.device.Limits().SharedMemory/4
	values := kernel.MaxSmallLayers + 1
	for _, count := range t.Sizes {
		values += count
	}
	for s.atOnce > 1 && (size+2*s.atOnce*values)*max(1, t.training.NetsPerGroup) > room {
		s.atOnce /= 2
	}
	widest := t.shape.teamLanes / max(1, t.training.NetsPerGroup)
	for s.team < s.atOnce || s.team*maxOwned < size || 2*s.team <= widest && s.team < s.atOnce*t.Widest() {
		s.team *= 2
	}
	// Where registers are few, a larger team keeps the parameters in them.
	for s.team*t.shape.laneParameters < size && 2*s.team*max(1, t.training.NetsPerGroup) <= t.maxWorkgroupSize() {
		s.team *= 2
	}
	shared := size + 2*s.atOnce*values
	s.perGroup = cmp.Or(t.training.NetsPerGroup, max(1, min(t.shape.teamLanes/s.team, room/shared, t.training.Nets/t.shape.fullGroups)))

	iterations := outputIterations(t.Layers) + s.atOnce + ceilDiv(s.atOnce*t.Features(), s.team) + 8
	for i := range t.Count() {
		iterations += ceilDiv(s.atOnce*t.Sizes[i+1], s.team)*(t.Sizes[i]+3) + ceilDiv(s.atOnce*t.Sizes[i], s.team)*(t.Sizes[i+1]+2) + 2
	}
	// Short batches and the ends of epochs can cut the rows into three times as many pieces.
	s.runRows = s.atOnce * ((maxLoopIterations-shared)/iterations - 2) / 3
	return s, t.Count() <= kernel.MaxSmallLayers && s.perGroup*shared <= room && s.perGroup*s.team <= t.maxWorkgroupSize() && s.runRows > 0
}

// chooseScheme trades two costs: matrix products need many dispatches for each batch, and a few small nets leave most of the device idle.
func (t *trainer) chooseScheme() (scheme, error) {
	c := t.training
	invocation, fitsInvocation := t.perInvocation()
	teams, fitsTeam := t.perWorkgroup()
	if c.Scheme == kernel.PerInvocation && fitsInvocation && fitsTeam && t.Parameters() > t.shape.invocationParameters {
		return teams, nil // which computes the same, and does not spill
	}
	switch automatic := c.Scheme == kernel.AnyScheme; {
	case fitsInvocation && (c.Scheme == kernel.PerInvocation || automatic && t.shape.suitsInvocations(c) && t.Parameters() <= t.shape.invocationParameters):
		return invocation, nil
	case fitsTeam && (c.Scheme == kernel.PerWorkgroup || automatic && t.shape.suitsWorkgroups(c)):
		return teams, nil
	case automatic || c.Scheme == kernel.Batched:
		return &batched{trainer: t}, nil
	}
	return nil, fmt.Errorf("a net of %d layers and %d weights is too large for that scheme, which takes %d layers and about %d weights; leave the scheme to be chosen",
		t.Count(), t.Parameters(), kernel.MaxSmallLayers, map[bool]int{true: maxRegisterParameters, false: t.device.Limits().SharedMemory / 5}[c.Scheme == kernel.PerInvocation])
}

// planes has one for the gradient so far.
func (small) planes() int { return 4 }

// learn gathers short epochs that are in order, so that many are one run.
func (t small) learn(s *stream, epochs int) {
	t.learnRows(s, 0, epochs*t.training.Rows, t.order.total > 0 || epochs > 1 && t.maxRows(0) > t.training.Rows)
}

func (t small) maxRows(int) int { return min(t.runRows, max(1, t.blockValues/t.ExampleStride())) }

func (t small) slots() int { return t.atOnce }

func (t small) present(s *stream, group int, r run) {
	c, g := t.training, t.netGroups[group]
	common := smallTrainingConstants{smallNetConstants: netConstants(t.Layers), optimizer: c.Optimizer, hasMomentum: c.Momentum != 0}
	var train streamKernel[smallTrainingPush]
	if t.team == 1 {
		train = mlpInvocation.withLanes(s, t.perGroup, invocationConstants{smallTrainingConstants: common, learn: r.learn, rowByRow: c.Batch == 1})
	} else {
		train = mlpWorkgroup.withLanes(s, t.perGroup*t.team, workgroupConstants{smallTrainingConstants: common, teams: t.perGroup, atOnce: t.atOnce})
	}
	push := smallTrainingPush{
		nets: g.nets, firstRow: r.first, rows: r.rows, learn: r.learn, firstPlace: r.place, epochRows: c.Rows, batch: c.Batch,
		rate: c.Rate, momentum: c.Momentum, l2: c.L2,
	}
	train.groups(ceilDiv(g.nets, t.perGroup), t.perGroup*r.rows*(t.Parameters()+16*t.team), push, r.examples, g.state, t.losses[group], t.cursor)
}
