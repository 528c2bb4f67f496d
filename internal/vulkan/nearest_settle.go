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
	lanes, groups int
	dispatches    int
	enough        bool // for any data; otherwise the host asks whether to repeat them
}

func (e *searcher) planSettling(job search, blocks int) settling {
	const manyFeatures, poolWords, fewDispatches = 1 << 12, 1 << 23, 8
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
	p.groups = max(1, min(job.count, e.shape.settleGroups, poolWords/(settleRowWords*p.capacity)))
	chunks := len(e.rows.buffers)
	p.dispatches = e.surelyEnough(p, job, blocks)
	p.enough = chunks == 1 && (job.onDevice || p.dispatches <= fewDispatches)
	if !p.enough {
		p.dispatches = chunks * ceilDiv(fewDispatches, chunks)
	}
	return p
}

func (p settling) headerWords() int {
	return settleCounters + settleStateWords*p.groups + 3*(p.dispatches+1)
}
func (p settling) groupsAt(dispatch int) int { return p.headerWords() - 3*(dispatch+1) }
func (p settling) poolWords() int            { return settleRowWords * p.capacity * p.groups }

// examineIterations is the most that one step over rows counts.
func (e *searcher) examineIterations(p settling) int {
	return settleStepIterations + p.measuredQuads + p.stepRows*e.features/p.lanes
}

// surelyEnough is the dispatches that settle a search of one chunk, even if every query needs every row.
func (e *searcher) surelyEnough(p settling, job search, blocks int) int {
	levels := bits.Len(uint(p.capacity - 1))
	sort := levels * (levels + 1) / 2 * ceilDiv(1<<levels, 2*p.lanes)
	steps := e.rows.total/p.stepRows + ceilDiv(blocks, p.lanes)
	// A sort at 2k rows removes at least k.
	each := steps*e.examineIterations(p) + (min(steps, e.rows.total/job.k)+1)*sort + ceilDiv(job.k, p.lanes)*settleStepIterations
	return ceilDiv(ceilDiv(job.count, p.groups)*each, p.quota-2*settleStepIterations)
}

// settle dispatches nearest_settle until no query is left. Each dispatch has only the workgroups that the one before
// asked for, so a few too many cost less than a wait.
func (e *searcher) settle(s *stream, job search, p settling, push searchPush) {
	settle := nearestSettle.withLanes(s, p.lanes, none{})
	for s.err == nil {
		for dispatch := 0; dispatch < p.dispatches && s.err == nil; dispatch++ {
			push.chunk = dispatch % push.chunks
			settle.indirect(e.lists.Range(4*p.groupsAt(dispatch), 12), p.groups*p.lanes, settlePush{push, dispatch, p.settleShape},
				job.queries, e.rows.buffers[push.chunk], e.lists, e.found)
		}
		if p.enough {
			return
		}
		var counts [1]struct{ unsettled, settled int32 }
		s.read(e.lists, raw(counts[:]))
		if s.finish() != nil || counts[0].settled == counts[0].unsettled {
			return
		}
		again := make([]int32, 3*(p.dispatches+1))
		copy(again[3*p.dispatches:], []int32{int32(p.groups), 1, 1})
		s.writeAt(e.lists, 4*p.groupsAt(p.dispatches), raw(again))
	}
}
