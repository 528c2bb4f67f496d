package vulkan

import "math/bits"

// These must agree with glsl/nearest_rank.comp.
const (
	rankCounters, rankStateWords = 2, 10
	rankRowWords                 = 18 // for each row in a workgroup's pool of candidates
	rankStepIterations           = 48
)

// ranking is the plan of nearest_rank for one search.
type ranking struct {
	rankShape
	lanes, groups int
	dispatches    int
	enough        bool // the dispatches cover the worst case; otherwise the host repeats them until no query is left
}

func (e *searcher) planRanking(job search, blocks int) ranking {
	const manyFeatures, poolWords, fewDispatches = 1 << 12, 1 << 23, 8
	p := ranking{lanes: e.shape.rankLanes}
	if e.features > manyFeatures {
		p.lanes = 64
	}
	if e.quads <= 1<<13 {
		p.measuredQuads = e.quads
	}
	p.stepRows = max(1, min(p.lanes, p.lanes<<14/e.features))
	p.quota = min(e.shape.rankQuota, maxLoopIterations-e.examineIterations(p)-2*rankStepIterations)
	p.capacity = min(2*job.k-1+p.lanes, e.rows.total)
	p.groups = max(1, min(job.count, e.shape.rankGroups, poolWords/(rankRowWords*p.capacity)))
	chunks := len(e.rows.buffers)
	p.dispatches = e.worstCaseDispatches(p, job, blocks)
	p.enough = chunks == 1 && (job.onDevice || p.dispatches <= fewDispatches)
	if !p.enough {
		p.dispatches = chunks * ceilDiv(fewDispatches, chunks)
	}
	return p
}

func (p ranking) headerWords() int {
	return rankCounters + rankStateWords*p.groups + 3*(p.dispatches+1)
}
func (p ranking) groupsAt(dispatch int) int { return p.headerWords() - 3*(dispatch+1) }
func (p ranking) poolWords() int            { return rankRowWords * p.capacity * p.groups }

// examineIterations bounds the loop iterations that the shader spends on one step over stepRows rows.
func (e *searcher) examineIterations(p ranking) int {
	return rankStepIterations + p.measuredQuads + p.stepRows*e.features/p.lanes
}

// worstCaseDispatches is the number of dispatches that finish a search of one chunk, even if every query has to examine every row.
func (e *searcher) worstCaseDispatches(p ranking, job search, blocks int) int {
	levels := bits.Len(uint(p.capacity - 1))
	sort := levels * (levels + 1) / 2 * ceilDiv(1<<levels, 2*p.lanes)
	steps := e.rows.total/p.stepRows + ceilDiv(blocks, p.lanes)
	// The pool is sorted when it has 2k rows, and that removes at least k of them, which bounds the number of sorts.
	each := steps*e.examineIterations(p) + (min(steps, e.rows.total/job.k)+1)*sort + ceilDiv(job.k, p.lanes)*rankStepIterations
	return ceilDiv(ceilDiv(job.count, p.groups)*each, p.quota-2*rankStepIterations)
}

// rankExactly dispatches nearest_rank until every query is answered. The dispatches are indirect, and each has only the workgroups
// that the one before it asked for. An empty dispatch costs less than waiting to see whether it is needed.
func (e *searcher) rankExactly(s *stream, job search, p ranking, push searchPush) {
	rank := nearestRank.withLanes(s, p.lanes, none{})
	for s.err == nil {
		for dispatch := 0; dispatch < p.dispatches && s.err == nil; dispatch++ {
			push.chunk = dispatch % push.chunks
			rank.indirect(e.lists.Range(4*p.groupsAt(dispatch), 12), p.groups*p.lanes, rankPush{push, dispatch, p.rankShape},
				job.queries, e.rows.buffers[push.chunk], e.lists, e.found)
		}
		if p.enough {
			return
		}
		var counts [1]struct{ deferred, answered int32 }
		s.read(e.lists, raw(counts[:]))
		if s.finish() != nil || counts[0].answered == counts[0].deferred {
			return
		}
		again := make([]int32, 3*(p.dispatches+1))
		copy(again[3*p.dispatches:], []int32{int32(p.groups), 1, 1})
		s.writeAt(e.lists, 4*p.groupsAt(p.dispatches), raw(again))
	}
}
