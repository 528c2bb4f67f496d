package vulkan

import (
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
)

// searcher finds the exact nearest rows, for an index or a map. A first pass in low precision lists the lowest scores
// of each block of rows (glsl/nearest_lists.glsl). nearest_pick answers the queries that 64 bits can decide, and
// nearest_settle answers the rest in integers. docs/gpu.md has the method.
type searcher struct {
	stored
	centredOn *stream // each call finds the centre once, since an earlier one may have been cancelled

	halves        halves
	centre, lists scratch
	windows       scratch
	found         scratch // begins with the last search's neighbours
}

// search is one batch of queries, no more than mostQueries.
type search struct {
	queries  scratch
	count, k int
	// onDevice is for neighbours that a later kernel reads: the host does not wait, and the distances are not wanted.
	onDevice bool
}

const (
	// maxBlockRows bounds the bits that a row's index takes from its score, and the rows that a close call reads again.
	maxBlockRows = 1 << 10
	// maxPicked is the greatest k whose candidates nearest_pick sorts in registers.
	maxPicked = 24
	// maxPickedBlocks is the most that one invocation should read, where a workgroup could.
	maxPickedBlocks = 1 << 11
	// With so few rows, lists of up to maxListDepth entries cost less than many blocks.
	fewRows, maxListDepth = 1 << 11, 12
	// entryPlanes is the planes of the lists before the entries.
	entryPlanes = 3
)

// firstPass is how one search cuts up a chunk of rows.
type firstPass struct {
	tiles, windows  bool
	matrix          matrixSize    // if the tiles are cooperative matrices
	scan            scanConstants // without tiles
	segments, depth int
	blocks          int // in a chunk
	groupQueries    int // in a workgroup
}

// chunkRows is the rows in the first chunk, which no other exceeds.
func (e *searcher) chunkRows() int { return e.rows.count(0) }

// plan gives the blocks that k needs, and more if so many queries would not fill the device.
func (e *searcher) plan(queries, k int) firstPass {
	rows := e.chunkRows()
	p := firstPass{tiles: e.suitsTiles(rows), depth: min(k+1, 3)}
	if !p.tiles && rows <= fewRows && k < maxListDepth {
		p.depth = k + 1
	}
	// With 8k blocks, about one query in forty has a block that holds as many of its neighbours as it lists.
	blocks := min(ceilDiv(8*k, len(e.rows.buffers)), ceilDiv(rows, p.depth))
	if k < p.depth { // only close calls can fill a list, and a few blocks keep most of them apart
		blocks = min(blocks, max(3, rows/e.shape.blockRows))
	} else if k > maxPicked {
		blocks = min(blocks, ceilDiv(4*k, len(e.rows.buffers)))
	}
	if p.tiles {
		p.groupQueries, p.matrix = tileQueries, e.cooperativeMatrix(queries)
		tiles := ceilDiv(rows, tileRows)
		filling := ceilDiv(tiles, max(1, tiles/e.fillingSegments(queries, tileQueries)))
		p.segments = max(ceilDiv(blocks, tileAcross), ceilDiv(rows, min(tileAcross*maxBlockRows, e.maxTileRows())), filling)
		p.blocks = p.segments * tileAcross
		return p
	}
	p.scan = e.registerScan()
	if p.windows = e.suitsWindows(queries, k); p.windows {
		blocks = max(blocks, ceilDiv(rows, e.windowRows()))
	}
	p.groupQueries = p.scan.held * e.shape.lanes
	filling := min(e.fillingSegments(queries, p.groupQueries), ceilDiv(rows, 16))
	// An odd count seldom divides a map's width, which would put each column in one block.
	p.segments = max(blocks, ceilDiv(rows, min(maxBlockRows, e.maxRegisterRows())), filling) | 1
	p.blocks = p.segments
	return p
}

func (e *searcher) fillingSegments(queries, groupQueries int) int {
	return ceilDiv(e.shape.scanGroups, ceilDiv(queries, groupQueries))
}

func (e *searcher) planes(p firstPass) int { return entryPlanes + len(e.rows.buffers)*p.blocks*p.depth }

// mostQueries is the size of a batch. Filling the device adds a few megabytes of lists at most.
func (e *searcher) mostQueries(k int) int {
	const most = 1 << 17
	queries := max(1, min(most, e.shape.listWords/max(e.planes(e.plan(most, k)), pickWords(k))))
	for queries > 1 && queries*e.planes(e.plan(queries, k)) > 3*e.shape.listWords/2 {
		queries /= 2
	}
	return queries
}

// places is the candidates that nearest_pick holds: k, and a few for those within the error.
func places(k int) int {
	if k > maxPicked {
		return 0
	}
	return max(4, 1<<bits.Len(uint(k+k/4+1)))
}

// pickWords is the room for one query's neighbours and candidates.
func pickWords(k int) int { return 2*k + 4 + 3*places(k) }

// search leaves each query's k neighbours at the start of e.found.
func (e *searcher) search(s *stream, job search) {
	p := e.plan(job.count, job.k)
	settling := e.planSettling(job, p.blocks)
	indexBits := bits.Len(uint(ceilDiv(e.chunkRows(), p.blocks) - 1))
	push := searchPush{
		listLayout: listLayout{queryCount: job.count, listStart: settling.headerWords(), blocks: p.blocks, indexMask: 1<<indexBits - 1},
		chunks:     len(e.rows.buffers), chunkRows: e.chunkRows(), totalRows: e.rows.total,
		depth: p.depth, k: job.k, features: e.features, metric: e.metric, settleGroups: settling.groups, errorBounds: directBounds(e.features),
	}
	s.reserve(&e.lists, push.listStart+e.planes(p)*job.count)
	s.reserve(&e.found, max(pickWords(job.k)*job.count, 2*job.k*job.count+settling.poolWords()))
	s.zero(&e.lists, push.listStart)
	e.listBlocks(s, job.queries, p, &push)

	blocks := push.chunks * p.blocks
	if job.k <= maxPicked && (blocks <= maxPickedBlocks || e.metric == kernel.Cosine) { // only nearest_pick knows a zero vector
		e.pick(s, job, push)
	} else {
		e.limit(s, push)
	}
	e.settle(s, job, settling, push)
}

// listBlocks runs the first pass, and adds its error to the bounds.
func (e *searcher) listBlocks(s *stream, queries scratch, p firstPass, push *searchPush) {
	if p.windows {
		e.listInWindows(s, queries, p, push.listLayout)
		return
	}
	if !p.tiles {
		list := nearestRegisters.on(s, nearestRegistersConstants{p.scan, p.depth})
		e.eachChunk(p, push.listLayout, func(workgroups, work int, scan blockScanPush) {
			list.groups(workgroups, work, scan, queries, e.rows.buffers[scan.chunk], e.lists)
		})
		return
	}
	product, normGain := e.summed() == kernel.Euclidean, 1.0
	s.reserve(&e.centre, 4*e.quads)
	if product && e.centredOn != s {
		nearestCentre.on(s, none{}).items(4*e.quads, 64, centrePush{rowCount: e.chunkRows(), stride: 4 * e.quads}, e.rows.buffers[0], e.centre)
		e.centredOn = s
	}
	if p.matrix != (matrixSize{}) {
		e.listCooperatively(s, queries, p, push)
		return
	}
	if product {
		normGain = push.allowForProduct(2 * push.rounding)
	}
	list := nearestTiles.withLanes(s, tileLanes, nearestTilesConstants{metric: e.summed(), depth: p.depth})
	e.eachChunk(p, push.listLayout, func(workgroups, work int, scan blockScanPush) {
		list.groups(workgroups, work, nearestTilesPush{scan, e.quads, normGain}, queries, e.rows.buffers[scan.chunk], e.lists, e.centre)
	})
}

// eachChunk has list record the first pass over each chunk of rows.
func (e *searcher) eachChunk(p firstPass, layout listLayout, list func(workgroups, workEach int, scan blockScanPush)) {
	workgroups, work := p.segments*ceilDiv(layout.queryCount, p.groupQueries), p.groupQueries*ceilDiv(e.chunkRows(), p.segments)*(e.quads+2)
	for layout.chunk = range e.rows.buffers {
		list(workgroups, work, blockScanPush{listLayout: layout, rowCount: e.rows.count(layout.chunk)})
	}
}

func (e *searcher) pick(s *stream, job search, push searchPush) {
	places, listing := places(job.k), push.chunks*push.blocks*(push.depth+2)
	measure := listing+places*(e.quads+16) <= maxLoopIterations
	for c, rows := range e.rows.buffers {
		push.chunk = c
		nearestPick.on(s, pickConstants{places: places}).items(job.count, listing/push.chunks+16*job.k*e.quads,
			pickPush{searchPush: push, measure: measure, rowsOnly: job.onDevice}, job.queries, rows, e.lists, e.found)
	}
}

func (e *searcher) limit(s *stream, push searchPush) {
	const digits, fewEntries = 6, 1 << 13
	entries, lanes := push.chunks*push.blocks*push.depth, e.shape.settleLanes
	if entries > fewEntries {
		lanes = 128
	}
	// With fewer digits the limit is looser, and still holds.
	affordable := min(digits, maxLoopIterations/(entries/lanes+24))
	nearestLimit.withLanes(s, lanes, none{}).groups(push.queryCount, digits*entries, limitPush{searchPush: push, digits: affordable}, e.lists)
}

// close leaves the rows alone.
func (e *searcher) close() {
	closeAll(append(e.halves.rows, e.halves.queries, e.centre, e.lists, e.windows, e.found)...)
}
