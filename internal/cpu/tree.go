package cpu

import (
	"context"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// fanOut is the number of a node's children. One call of a vector routine compares a query with all their boxes.
const fanOut = simd.BoundLanes

// mostTreeFeatures is the width past which boxes are too loose to be worth a trial.
const mostTreeFeatures = 64

// tree is a hierarchy of bounding boxes over tiles. Its rows come in an order that makes the boxes small: that of [sortSpatially], or
// by squares of a map's lattice. A query can skip a box that is further away than some limit. That is safe in float32, because
// rounding is monotonic and cannot make a box seem further away than a row inside it.
type tree struct {
	tiles
	order rowOrder
	// levels holds the nodes, each as a group of its children's boxes. The children of level 0 are tiles, and the last level has
	// only the root. A lane without a child has a box at infinity.
	levels [][]float32
}

func newTree(rows kernel.Rows, order rowOrder) *tree {
	t := &tree{tiles: newTiles(rows, order), order: order}
	boxes := t.padded() / tileRows
	t.addLevel(boxes, func(tile, feature int) (lows, highs []float32) {
		values := t.from(tile * tileRows)[feature*tileRows:][:min(tileRows, t.count-tile*tileRows)]
		return values, values
	})
	for ; boxes > fanOut; boxes = ceilDiv(boxes, fanOut) {
		level := len(t.levels) - 1
		t.addLevel(ceilDiv(boxes, fanOut), func(node, feature int) (lows, highs []float32) {
			corners, children := t.node(level, node)[2*feature*fanOut:], min(fanOut, boxes-node*fanOut)
			return corners[:children], corners[fanOut:][:children]
		})
	}
	return t
}

// addLevel makes a number of boxes, each around the corners that contents gives for it.
func (t *tree) addLevel(boxes int, contents func(box, feature int) (lows, highs []float32)) {
	t.levels = append(t.levels, slices.Repeat([]float32{infinity}, ceilDiv(boxes, fanOut)*2*fanOut*t.features))
	_ = parallel.For(context.Background(), boxes, tileRows*t.features, func(from, to int) { // only cancellation fails it
		negated := make([]float32, tileRows)
		for box := from; box < to; box++ {
			corners := t.node(len(t.levels)-1, box/fanOut)[box%fanOut:]
			for j := range t.features {
				lows, highs := contents(box, j)
				highs = negated[:copy(negated, highs)]
				simd.Affine(highs, -1, 0)
				corners[2*j*fanOut], corners[(2*j+1)*fanOut] = simd.Least(lows), -simd.Least(highs)
			}
		}
	})
}

// node returns the boxes of a node's children.
func (t *tree) node(level, node int) []float32 { return t.levels[level][node*2*fanOut*t.features:] }

// descent is one goroutine's way through trees.
type descent struct {
	ofBoxes func(out, x, boxes []float32, bound float32) uint64
	// visitTile is called with the place of the first row of each tile whose box is nearer than the limit, which it may lower.
	visitTile func(first int)
	limit     *float32
	visits    int // to tiles and nodes

	tree  *tree
	x     []float32
	boxes [6][fanOut]float32 // the distances of a node's children on each level, which is enough for 2³⁶ rows
}

func (d *descent) descend(t *tree, x []float32) {
	d.tree, d.x = t, x
	d.visit(len(t.levels), 0)
}

// visit takes a node's nearest child first, which lowers the limit enough to rule out most of the others. A tile has a height of 0.
func (d *descent) visit(height, node int) {
	d.visits++
	if height == 0 {
		d.visitTile(node * tileRows)
		return
	}
	distances := d.boxes[height-1][:]
	near := d.ofBoxes(distances, d.x, d.tree.node(height-1, node), *d.limit)
	if bits.OnesCount64(near) > 2 {
		nearest := indexOfLeast(distances)
		d.visit(height-1, node*fanOut+nearest)
		near = simd.BitsBelow(distances, *d.limit) &^ (1 << nearest)
	}
	for ; near != 0; near &= near - 1 {
		if child := bits.TrailingZeros64(near); distances[child] < *d.limit {
			d.visit(height-1, node*fanOut+child)
		}
	}
}

// indexOfLeast returns the index of the nearest box or ball, which a query visits first. LeastTwo gives the index as a float32, which is
// inexact past 2²⁴, but a wrong start only costs time.
func indexOfLeast(scores []float32) int {
	_, _, place := simd.LeastTwo(scores, simd.LaneNumbers)
	return min(len(scores)-1, int(place))
}

// These estimate the cycles that one query takes, to choose between a tree and a scan. They were fitted on x86-64.

// vectorCycles is for some operations on each row of a tile.
func vectorCycles(operations int) int {
	if simd.Wide {
		return 2 * operations
	}
	return 4 * operations
}

// visitCycles is for one tile or node of a tree, with the call and the branches that it takes.
func visitCycles(features int) int { return 50 + vectorCycles(2*features) }
