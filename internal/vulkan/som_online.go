package vulkan

import (
	"context"
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
)

// onlineStep is the Step of glsl/som_online.comp. The host knows each step's neighbourhood, and never its winner.
type onlineStep struct {
	halfReach, rowReach       int32
	halfDecay, rowDecay, rate float32
}

// maxLoneQuads is the largest map that one workgroup trains: 64 KiB, which stays in a multiprocessor's cache.
const maxLoneQuads = 1 << 12

func (m *som) fitsOneWorkgroup() bool { return m.config.Units()*m.quads <= maxLoneQuads }

// onlinePlan is the shape of som_online for a map.
type onlinePlan struct {
	lanes, team, workgroups int
	passes                  int // the most in one dispatch
}

func (m *som) planOnline() onlinePlan {
	const longestLoop = 1 << 12 // over a lane's quads of one unit
	units, lone := m.config.Units(), m.fitsOneWorkgroup()
	p := onlinePlan{lanes: m.shape.lanes, team: min(m.shape.unitLanes, m.quads), workgroups: 1, passes: 1}
	if lone {
		p.lanes = m.shape.loneLanes
		p.team = max(1, min(p.team, p.lanes/units))
	}
	p.team = 1 << (bits.Len(uint(p.team)) - 1)
	if m.quads > p.team*longestLoop {
		p.team = p.lanes
	}
	// An upper bound on the iterations for one unit, which is also one for the rest of a pass.
	each, rounds := 2*ceilDiv(m.quads, p.team)+32, ceilDiv(units, p.lanes/p.team)
	if lone {
		p.passes = max(1, maxLoopIterations/((rounds+1)*each))
	} else {
		p.workgroups = max(min(rounds, m.shape.stepGroups), ceilDiv(rounds, maxLoopIterations/each-2))
	}
	return p
}

func (m *som) Online(ctx context.Context, patterns kernel.Input[float32], steps []kernel.SOMStep) error {
	s, c, p := m.newStream(ctx, &m.trainPacer), m.config, m.planOnline()
	shader := m.checkedOnlineShader(s)
	m.units.forgetRows()
	held := min(m.quads/p.team, m.shape.classifyQuads/2)
	online := shader.withLanes(s, p.lanes, somOnlineConstants{latticeConstants: m.latticeConstants(), metric: c.Metric, team: p.team, gaps: m.units.gaps, held: held})
	s.reserve(&m.partials, 4*p.workgroups)
	for b := range s.batches(&m.patterns, patterns, c.Stride(), len(steps)) {
		count := b.count
		schedule := make([]onlineStep, count)
		for t, step := range steps[b.first:][:count] {
			n := c.Neighborhood(step.Radius, kernel.OnlineCutoff)
			schedule[t] = onlineStep{int32(n.HalfReach), int32(n.RowReach), float32(n.HalfDecay), float32(n.RowDecay), float32(step.Rate)}
		}
		s.upload(&m.steps, raw(schedule))
		push := somOnlinePush{groupCount: p.workgroups, quads: m.quads, width: c.Width, height: c.Height, stepCount: count}
		for ; push.firstPass <= count && s.err == nil; push.firstPass = push.endPass {
			push.endPass = min(count+1, push.firstPass+p.passes)
			work := (push.endPass - push.firstPass) * 2 * c.Units() * m.quads / p.workgroups
			online.groups(p.workgroups, work, push, b.patterns, m.steps, m.weights, m.partials)
		}
	}
	return s.finish()
}
