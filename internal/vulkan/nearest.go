package vulkan

import (
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
)

// searcher finds the exact nearest rows, for an index or a map. A first pass in low precision lists the lowest scores of each block of
// rows (glsl/nearest_lists.glsl). nearest_pick then answers the queries whose order is certain in 64-bit fixed point, and
// nearest_rank answers the rest with exact integers. See docs/nearest.md.
type searcher struct {
	stored
	centredOn *stream // the call that found the centre; each finds it anew, since an earlier one may have been cancelled

	halves        halves
	centre, lists scratch
	uniforms      scratch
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
	// maxBlockRows bounds a block. A row's index in its block replaces the lowest bits of its score, and a near-tie makes the exact
	// ranking read the whole block again.
	maxBlockRows = 1 << 10
	// maxPicked is the greatest k whose candidates nearest_pick sorts in registers.
	maxPicked = 24
	// maxPickedBlocks is the most blocks that nearest_pick reads with one invocation. For more, the exact ranking's workgroup is
	// faster.
	maxPickedBlocks = 1 << 11
	// With at most fewRows rows, a few blocks that each list up to maxListDepth scores cost less than many blocks with short lists.
	fewRows, maxListDepth = 1 << 11, 12
	// entryPlanes is the number of words that the lists have for each query before its entries, as in glsl/nearest_lists.glsl.
	entryPlanes = 3
)

// firstPass is the plan of a first pass: which shader runs, and how it divides a chunk of rows. A segment is the rows that one
// workgroup reads, and depth is the number of scores that each block lists.
type firstPass struct {
	tiles, uniforms bool
	matrix          matrixSize    // if the tiles are cooperative matrices
	scan            scanConstants // without tiles
	segments, depth int
	blocks          int // in a chunk
	groupQueries    int // in a workgroup
}

// chunkRows is the number of rows in the first chunk, which is the largest.
func (e *searcher) chunkRows() int { return e.rows.count(0) }

// plan makes enough blocks for k, and more if there are too few queries to fill the device.
func (e *searcher) plan(queries, k int) firstPass {
	rows := e.chunkRows()
	p := firstPass{tiles: e.suitsTiles(rows), depth: min(k+1, 3)}
	if !p.tiles && rows <= fewRows && k < maxListDepth {
		p.depth = k + 1
	}
	// With 8k blocks, only about one query in forty has a block whose whole list is neighbours, and which must be read again.
	blocks := min(ceilDiv(8*k, len(e.rows.buffers)), ceilDiv(rows, p.depth))
	if k < p.depth { // a list can then be filled only by near-ties, and a few blocks separate most of those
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
	p.scan, p.uniforms = e.registerScan(), e.suitsUniforms(queries, k)
	if p.uniforms {
		blocks = max(blocks, ceilDiv(rows, e.uniformRows()))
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

// mostQueries is the number of queries in a batch, which bounds the lists' memory. A small batch has more blocks, to fill the device,
// and that adds at most a few megabytes.
func (e *searcher) mostQueries(k int) int {
	const most = 1 << 17
	queries := max(1, min(most, e.shape.listWords/max(e.planes(e.plan(most, k)), pickWords(k))))
	for queries > 1 && queries*e.planes(e.plan(queries, k)) > 3*e.shape.listWords/2 {
		queries /= 2
	}
	return queries
}

// places is the number of candidates that nearest_pick holds: k, and a few more for rows that are within the error of the k-th.
func places(k int) int {
	if k > maxPicked {
		return 0
	}
	return max(4, 1<<bits.Len(uint(k+k/4+1)))
}

// pickWords is the number of words that nearest_pick needs for one query's neighbours and candidates.
func pickWords(k int) int { return 2*k + 4 + 3*places(k) }

// search leaves each query's k neighbours at the start of e.found.
func (e *searcher) search(s *stream, job search) {
	p := e.plan(job.count, job.k)
	ranking := e.planRanking(job, p.blocks)
	indexBits := bits.Len(uint(ceilDiv(e.chunkRows(), p.blocks) - 1))
	push := searchPush{
		listLayout: listLayout{queryCount: job.count, listStart: ranking.headerWords(), blocks: p.blocks, indexMask: 1<<indexBits - 1},
		chunks:     len(e.rows.buffers), chunkRows: e.chunkRows(), totalRows: e.rows.total,
		depth: p.depth, k: job.k, features: e.features, metric: e.metric, rankGroups: ranking.groups, errorBounds: directBounds(e.features),
	}
	s.reserve(&e.lists, push.listStart+e.planes(p)*job.count)
	s.reserve(&e.found, max(pickWords(job.k)*job.count, 2*job.k*job.count+ranking.poolWords()))
	s.zero(&e.lists, push.listStart)
	e.listBlocks(s, job.queries, p, &push)

	blocks := push.chunks * p.blocks
	if job.k <= maxPicked && (blocks <= maxPickedBlocks || e.metric == kernel.Cosine) { // only nearest_pick handles a vector without a direction
		e.pick(s, job, push)
	} else {
		e.limit(s, push)
	}
	e.rankExactly(s, job, ranking, push)
}

// listBlocks runs the first pass, and adds its error to the bounds.
func (e *searcher) listBlocks(s *stream, queries scratch, p firstPass, push *searchPush) {
	if p.uniforms {
		e.listInUniforms(s, queries, p, push.listLayout)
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

// eachChunk calls list to record the first pass over each chunk of rows.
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

// limit replaces pick for a large k. It bounds each query's k-th distance by a radix selection, and leaves every query to the exact
// ranking.
func (e *searcher) limit(s *stream, push searchPush) {
	const digits, fewEntries = 6, 1 << 13
	entries, lanes := push.chunks*push.blocks*push.depth, e.shape.rankLanes
	if entries > fewEntries {
		lanes = 128
	}
	// Fewer digits keep the shader's loops short. They give a higher limit, which is still a valid one.
	affordable := min(digits, maxLoopIterations/(entries/lanes+24))
	nearestLimit.withLanes(s, lanes, none{}).groups(push.queryCount, digits*entries, limitPush{searchPush: push, digits: affordable}, e.lists)
}

// close frees the scratch buffers. The rows belong to the index or the map.
func (e *searcher) close() {
	closeAll(append(e.halves.rows, e.halves.queries, e.centre, e.lists, e.uniforms, e.found)...)
}
