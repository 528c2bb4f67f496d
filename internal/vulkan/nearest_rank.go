package vulkan

// These must agree with glsl/nearest_rank.comp.
const (
	rankCountWords     = 3 // of rankCounts
	rankStateWords     = 10
	rankRowWords       = 18 // for each row in a workgroup's pool of candidates
	rankStepIterations = 48
)

// rankCounts is the start of the lists, as in glsl/nearest.glsl.
type rankCounts struct{ deferred, answered, runs int32 }

const (
	// rankQuota is the loop iterations after which a workgroup of nearest_rank stops, and leaves the rest to the next dispatch.
	rankQuota = 1 << 11
	// rankIterationWork is the vector operations that a lane's iteration is worth: it has three scattered loads, or atomic sums of exact terms.
	rankIterationWork = 32
)

// ranking is the plan of nearest_rank for one batch.
type ranking struct {
	rankShape
	lanes    int
	mostWork int // of a workgroup in one dispatch
}

func (e *searcher) planRanking(queries, k int) ranking {
	const manyFeatures, poolWords = 1 << 12, 1 << 23
	p := ranking{lanes: e.shape.rankLanes}
	if e.features > manyFeatures {
		p.lanes = 64
	}
	if e.quads <= 1<<13 {
		p.measuredQuads = e.quads
	}
	p.stepRows = max(1, min(p.lanes, p.lanes<<14/e.features))
	// A workgroup can pass its quota by one step over stepRows rows.
	step := rankStepIterations + p.measuredQuads + p.stepRows*e.features/p.lanes
	p.quota, p.mostWork = rankQuota, p.lanes*(rankQuota+step)*rankIterationWork
	p.capacity = min(2*k-1+p.lanes, e.rows.total)
	p.rankGroups = max(1, min(queries, e.shape.rankGroups, poolWords/(rankRowWords*p.capacity)))
	return p
}

func (p ranking) headerWords() int { return rankCountWords + rankStateWords*p.rankGroups }
func (p ranking) poolWords() int   { return rankRowWords * p.capacity * p.rankGroups }

// rankRounds gives the first workgroups some dispatches on each chunk, and then reads the counts. Few queries usually need any ranking,
// but all may need every row, so the pacer allows for each workgroup's whole quota.
func (e *searcher) rankRounds(s *stream, w *workspace, workgroups, rounds int) {
	rank, push := nearestRank.withLanes(s, w.ranking.lanes, none{}), rankPush{w.push, w.ranking.rankShape}
	for i := 0; i < rounds*push.chunks && s.err == nil; i++ {
		push.chunk = i % push.chunks
		rank.uncertain(workgroups, w.ranking.mostWork, push, w.queries, e.rows.buffers[push.chunk], w.lists, w.found)
	}
	s.read(w.lists, raw(w.counts[:]))
}

// startRanking records one round, of as many workgroups as fit half a submission.
func (e *searcher) startRanking(s *stream, w *workspace) {
	e.rankRounds(s, w, max(1, min(w.ranking.rankGroups, s.pacer.budget()/2/w.ranking.mostWork)), 1)
}

// finishRanking runs more rounds until every query is answered, and reports whether any were needed. The counts must have been read.
func (e *searcher) finishRanking(s *stream, w *workspace) (resumed bool) {
	const mostRounds = 32
	counts := &w.counts[0]
	for rounds := 1; s.err == nil && counts.answered != counts.deferred; rounds = min(2*rounds, mostRounds) {
		before := counts.runs
		e.rankRounds(s, w, min(w.ranking.rankGroups, int(counts.deferred)), rounds)
		if s.finish() == nil && counts.runs == before {
			s.err = errNoProgress
		}
		resumed = true
	}
	return resumed
}
