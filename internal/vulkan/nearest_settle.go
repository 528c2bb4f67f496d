package vulkan

import "math/bits"

// The numbers of glsl/nearest_settle.comp.
const (
	settleCounters, settleStateWords = 2, 10
	settleRowWords                   = 18 // in a pool
	settleStepIterations             = 48
)

// settling is the shape of nearest_settle for one search.
type settling struct {
	settleShape
	lanes int
}

func (e *searcher) planSettling(job search) settling {
	const manyFeatures, poolWords = 1 << 12, 1 << 23
	p := settling{lanes: e.shape.settleLanes}
	if e.features > manyFeatures {
		p.lanes = 64
	}
	if e.quads <= 1<<13 {
		p.measuredQuads = e.quads
	}
	p.stepRows = max(1, min(p.lanes, p.lanes<<14/e.features))
	p.quota = min(e.shape.settleQuota, maxLoopIterations-e.examineIterations(p)-2*settleStepIterations)
	p.capacity = min(2*job.k-1+p.lanes, e.rows.total)
	p.groupCount = max(1, min(job.count, e.shape.settleGroups, poolWords/(settleRowWords*p.capacity)))
	return p
}

func (p settling) headerWords() int { return settleCounters + settleStateWords*p.groupCount }
func (p settling) poolWords() int   { return settleRowWords * p.capacity * p.groupCount }

// examineIterations is the most that one step over rows counts.
func (e *searcher) examineIterations(p settling) int {
	return settleStepIterations + p.measuredQuads + p.stepRows*e.features/p.lanes
}

// surelyEnough is the dispatches that settle a search of one chunk, even if every query needs every row.
func (e *searcher) surelyEnough(p settling, push searchPush) int {
	levels := bits.Len(uint(p.capacity - 1))
	sort := levels * (levels + 1) / 2 * ceilDiv(1<<levels, 2*p.lanes)
	steps := e.rows.total/p.stepRows + ceilDiv(push.blocks, p.lanes)
	// A sort at 2k rows removes at least k.
	each := steps*e.examineIterations(p) + (min(steps, e.rows.total/push.k)+1)*sort + ceilDiv(push.k, p.lanes)*settleStepIterations
	return ceilDiv(ceilDiv(push.queryCount, p.groupCount)*each, p.quota-2*settleStepIterations)
}

// settle dispatches nearest_settle until no query is left. A dispatch with nothing to do ends at once, so a few
// too many cost less than asking the device.
func (e *searcher) settle(s *stream, job search, p settling, push searchPush) {
	const fewDispatches, mostBetweenWaits = 8, 64
	run := func(rounds int) {
		for range rounds {
			for c, rows := range e.rows.buffers {
				push.chunk = c
				nearestSettle.withLanes(s, p.lanes, none{}).groups(p.groupCount, p.lanes*settleStepIterations,
					settlePush{push, p.settleShape}, job.queries, rows, e.lists, e.found)
			}
		}
	}
	enough := e.surelyEnough(p, push)
	if push.chunks == 1 && (job.onDevice || enough <= fewDispatches) {
		run(enough)
		return
	}
	for rounds := 1; s.err == nil; rounds = min(2*rounds, max(1, mostBetweenWaits/push.chunks)) {
		var counts [1]struct{ unsettled, settled int32 }
		run(rounds)
		s.read(e.lists, raw(counts[:]))
		if s.finish() != nil || counts[0].settled == counts[0].unsettled {
			return
		}
	}
}
