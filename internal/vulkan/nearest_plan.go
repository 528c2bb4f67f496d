package vulkan

import "math/bits"

const (
	// maxBlockRows bounds a block. A row's index in its block replaces the lowest bits of its score, and a near-tie makes the exact
	// ranking read the whole block again.
	maxBlockRows = 1 << 10
	// maxPickedBlocks is the most blocks that nearest_pick reads with one invocation. For more, the exact ranking's workgroup is
	// faster.
	maxPickedBlocks = 1 << 11
	// maxListDepth bounds the scores that a block lists.
	maxListDepth = 12
	// entryPlanes is the number of words that the lists have for each query before its entries, as in glsl/nearest_lists.glsl.
	entryPlanes = 3
)

// passKind is the shader of a first pass.
type passKind int

const (
	inRegisters passKind = iota
	inTiles
	inCooperativeMatrices
)

// search is what all the batches of one search share.
type search struct {
	kind passKind
	k    int
	// onDevice is for neighbours that a later kernel reads. The distances are then not wanted.
	onDevice bool
}

// suitableKinds lists the first passes that can take this many queries, fastest first.
func (e *searcher) suitableKinds(queries int) []passKind {
	switch {
	case !e.suitsTiles(e.chunkRows()):
		return []passKind{inRegisters}
	case !e.suitsCooperativeMatrices(queries):
		return []passKind{inTiles, inRegisters}
	}
	return []passKind{inCooperativeMatrices, inTiles, inRegisters}
}

// depth is the number of scores that each block lists.
func (e *searcher) depth(job search) int {
	if job.kind == inRegisters && e.chunkRows() <= e.shape.fewRows && job.k < maxListDepth {
		return job.k + 1
	}
	return min(job.k+1, 3)
}

// firstPass says how a batch's first pass divides a chunk of rows. A segment is the rows that one workgroup reads.
type firstPass struct {
	segments, depth int
	blocks          int // in a chunk
	groupQueries    int // in a workgroup
}

// chunkRows is the number of rows in the first chunk, which is the largest.
func (e *searcher) chunkRows() int { return e.rows.count(0) }

// plan makes enough blocks for k, and more if there are too few queries to fill the device.
func (e *searcher) plan(job search, queries int) firstPass {
	rows, k, p := e.chunkRows(), job.k, firstPass{depth: e.depth(job)}
	// With 8k blocks, only about one query in forty has a block whose whole list is neighbours, and which must be read again.
	blocks := min(ceilDiv(8*k, len(e.rows.buffers)), ceilDiv(rows, p.depth))
	if k < p.depth { // a list can then be filled only by near-ties, and a few blocks separate most of those
		blocks = min(blocks, max(3, rows/e.shape.blockRows))
	} else if k > e.shape.maxPicked {
		blocks = min(blocks, ceilDiv(4*k, len(e.rows.buffers)))
	}
	if job.kind == inRegisters {
		p.groupQueries = e.registerScan().held * e.shape.lanes
		filling := min(e.fillingSegments(queries, p.groupQueries), ceilDiv(rows, 16))
		// An odd count seldom divides a map's width, which would put each column in one block.
		p.segments = max(blocks, ceilDiv(rows, min(maxBlockRows, e.maxRegisterRows())), filling) | 1
		p.blocks = p.segments
		return p
	}
	p.groupQueries = e.tileQueries()
	if job.kind == inCooperativeMatrices {
		p.groupQueries = cooperativeQueries
	}
	tiles := ceilDiv(rows, tileRows)
	filling := ceilDiv(tiles, max(1, tiles/e.fillingSegments(queries, p.groupQueries)))
	p.segments = max(ceilDiv(blocks, tileAcross), ceilDiv(rows, min(tileAcross*maxBlockRows, e.maxTileRows())), filling)
	p.blocks = p.segments * tileAcross
	return p
}

func (e *searcher) fillingSegments(queries, groupQueries int) int {
	return ceilDiv(e.shape.scanGroups, ceilDiv(queries, groupQueries))
}

func (e *searcher) planes(p firstPass) int { return entryPlanes + len(e.rows.buffers)*p.blocks*p.depth }

// mostQueries is the number of queries in a batch, which bounds the lists' memory. A small batch has more blocks, to fill the device,
// and that adds at most a few megabytes.
func (e *searcher) mostQueries(job search) int {
	const most = 1 << 17
	queries := max(1, min(most, e.shape.listWords/max(e.planes(e.plan(job, most)), e.pickWords(job.k))))
	for queries > 1 && queries*e.planes(e.plan(job, queries)) > 3*e.shape.listWords/2 {
		queries /= 2
	}
	return queries
}

// places is the number of candidates that nearest_pick holds: k, and a few more for rows that are within the error of the k-th.
func (e *searcher) places(k int) int {
	if k > e.shape.maxPicked {
		return 0
	}
	return max(4, 1<<bits.Len(uint(k+k/4+1)))
}

// pickWords is the number of words that nearest_pick needs for one query's neighbours and candidates.
func (e *searcher) pickWords(k int) int { return 2*k + 4 + 3*e.places(k) }
