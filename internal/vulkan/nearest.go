package vulkan

import (
	"iter"
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
)

// searcher finds the exact nearest rows, for an index or a map. A first pass in low precision lists the lowest scores of each block of
// rows (glsl/nearest_lists.glsl). nearest_pick then answers the queries whose order is certain in 64-bit fixed point, and
// nearest_rank answers the rest with exact integers. See docs/nearest.md.
type searcher struct {
	stored
	// The rows' centre and their float16 copies are kept from call to call.
	centre           scratch
	halves           halves
	centred, rounded bool

	// Batches take turns in these, so that the device searches one while the host waits for the other.
	workspaces [2]workspace
}

// workspace holds one batch's search.
type workspace struct {
	batch
	queries scratch // the batch's patterns or, for cosine, their directions
	lists   scratch
	found   scratch // begins with each query's k neighbours

	directions scratch
	push       searchPush
	ranking    ranking
	counts     [1]rankCounts
	submission int // the stream's count of them, once the counts were asked for
}

// forgetRows follows any change to the rows.
func (e *searcher) forgetRows() { e.centred, e.rounded = false, false }

// searchAll calls use to record what is done with each batch's neighbours.
//
// Whether the ranking has answered every query shows only once a batch is done. So the next batch is submitted before the host waits
// to see that. A search for the host reads its neighbours at once, and again in the rare case that they were not complete.
func (e *searcher) searchAll(s *stream, job search, batches iter.Seq[batch], use func(*workspace)) {
	end := func(w *workspace) {
		s.waitForFirst(w.submission)
		if resumed := e.finishRanking(s, w); resumed || job.onDevice {
			use(w)
		}
	}
	var previous *workspace
	turn := 0
	for next := range batches {
		w := &e.workspaces[turn%len(e.workspaces)]
		w.batch, w.queries = next, e.compared(s, next.patterns, next.count, &w.directions)
		e.start(s, job, w)
		if !job.onDevice {
			use(w)
		}
		s.submit()
		w.submission = s.started
		if previous != nil {
			end(previous)
		}
		previous = w
		turn++
	}
	if previous != nil {
		end(previous)
	}
	if s.err != nil { // what was recorded may not have run
		e.forgetRows()
	}
}

// start records a batch's search, with as much of its ranking as usually completes it.
func (e *searcher) start(s *stream, job search, w *workspace) {
	p := e.plan(job, w.count)
	w.ranking = e.planRanking(w.count, job.k)
	indexBits := bits.Len(uint(ceilDiv(e.chunkRows(), p.blocks) - 1))
	w.push = searchPush{
		listLayout: listLayout{queryCount: w.count, listStart: w.ranking.headerWords(), blocks: p.blocks, indexMask: 1<<indexBits - 1},
		chunks:     len(e.rows.buffers), chunkRows: e.chunkRows(), totalRows: e.rows.total,
		depth: p.depth, k: job.k, features: e.features, metric: e.metric, errorBounds: directBounds(e.features),
	}
	s.reserve(&w.lists, w.push.listStart+e.planes(p)*w.count)
	s.reserve(&w.found, max(e.pickWords(job.k)*w.count, 2*job.k*w.count+w.ranking.poolWords()))
	s.zero(&w.lists, w.push.listStart)
	switch job.kind {
	case inRegisters:
		e.listInRegisters(s, p, w)
	case inTiles:
		e.listInTiles(s, p, w)
	case inCooperativeMatrices:
		e.listCooperatively(s, p, w)
	}
	// Only nearest_pick handles a vector without a direction.
	if job.k <= e.shape.maxPicked && (w.push.chunks*p.blocks <= maxPickedBlocks || e.metric == kernel.Cosine) {
		e.pick(s, job, w)
	} else {
		e.limit(s, w)
	}
	e.startRanking(s, w)
}

// compared returns what a search compares: the rows themselves or, for cosine, their directions, which have one more feature.
func (e *searcher) compared(s *stream, rows scratch, count int, directions *scratch) scratch {
	if e.metric != kernel.Cosine {
		return rows
	}
	features := e.features - 1
	quads := kernel.Stride(features) / 4
	s.reserve(directions, 4*count*e.quads)
	somDirection.on(s, somDirectionConstants{quadsPerIteration: quadsPerIteration(quads)}).
		items(count, 16*quads, somDirectionPush{count: count, features: features}, rows, *directions)
	return *directions
}

func (e *searcher) listInRegisters(s *stream, p firstPass, w *workspace) {
	list := nearestRegisters.on(s, nearestRegistersConstants{e.registerScan(), p.depth})
	e.eachChunk(p, w.push.listLayout, func(workgroups, work int, scan blockScanPush) {
		list.groups(workgroups, work, scan, w.queries, e.rows.buffers[scan.chunk], w.lists)
	})
}

// listInTiles takes Euclidean sums as a product, and adds its error to the bounds.
func (e *searcher) listInTiles(s *stream, p firstPass, w *workspace) {
	normGain := 1.0
	s.reserve(&e.centre, 4*e.quads)
	if e.summed() == kernel.Euclidean {
		e.findCentre(s)
		normGain = w.push.allowForProduct(2 * w.push.rounding)
	}
	list := nearestTiles.withLanes(s, tileLanes, nearestTilesConstants{tileConstants{e.shape.tileHeld}, e.summed(), p.depth})
	e.eachChunk(p, w.push.listLayout, func(workgroups, work int, scan blockScanPush) {
		list.groups(workgroups, work, nearestTilesPush{scan, e.quads, normGain}, w.queries, e.rows.buffers[scan.chunk], w.lists, e.centre)
	})
}

func (e *searcher) findCentre(s *stream) {
	if !e.centred {
		s.reserve(&e.centre, 4*e.quads)
		nearestCentre.on(s, none{}).items(4*e.quads, 64, centrePush{rowCount: e.chunkRows(), stride: 4 * e.quads}, e.rows.buffers[0], e.centre)
		e.centred = true
	}
}

// eachChunk calls list to record the first pass over each chunk of rows.
func (e *searcher) eachChunk(p firstPass, layout listLayout, list func(workgroups, workEach int, scan blockScanPush)) {
	workgroups, work := p.segments*ceilDiv(layout.queryCount, p.groupQueries), p.groupQueries*ceilDiv(e.chunkRows(), p.segments)*(e.quads+2)
	for layout.chunk = range e.rows.buffers {
		list(workgroups, work, blockScanPush{listLayout: layout, rowCount: e.rows.count(layout.chunk)})
	}
}

func (e *searcher) pick(s *stream, job search, w *workspace) {
	push := pickPush{searchPush: w.push, rowsOnly: job.onDevice}
	places, listing := e.places(job.k), push.chunks*push.blocks*(push.depth+2)
	push.measure = listing+places*(e.quads+16) <= maxLoopIterations
	for c, rows := range e.rows.buffers {
		push.chunk = c
		nearestPick.on(s, pickConstants{places: places}).items(w.count, listing/push.chunks+16*job.k*e.quads, push, w.queries, rows, w.lists, w.found)
	}
}

// limit replaces pick for a large k. It bounds each query's k-th distance by a radix selection, and leaves every query to the exact
// ranking.
func (e *searcher) limit(s *stream, w *workspace) {
	const digits, fewEntries = 6, 1 << 13
	entries, lanes := w.push.chunks*w.push.blocks*w.push.depth, e.shape.rankLanes
	if entries > fewEntries {
		lanes = 128
	}
	// Fewer digits keep the shader's loops short. They give a higher limit, which is still a valid one.
	affordable := min(digits, maxLoopIterations/(entries/lanes+24))
	nearestLimit.withLanes(s, lanes, none{}).groups(w.count, digits*entries, limitPush{searchPush: w.push, digits: affordable}, w.lists)
}

// close frees the scratch buffers. The rows belong to the index or the map.
func (e *searcher) close() {
	closeAll(append(e.halves.rows, e.halves.queries, e.centre)...)
	for _, w := range e.workspaces {
		closeAll(w.lists, w.found, w.directions)
	}
}
