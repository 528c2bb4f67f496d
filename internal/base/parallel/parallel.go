// Package parallel spreads a loop over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
)

// pieceCost is the work in one piece: enough to repay a goroutine, and little enough to balance.
const pieceCost = 1 << 16

// For calls work on pieces that cover 0 to n, where an item costs about itemCost
// simple operations. A small job stays on the caller's goroutine. Cancellation is
// seen between pieces.
func For(ctx context.Context, n, itemCost int, work func(from, to int)) error {
	piece := pieceOf(itemCost)
	if n > 0 && n <= piece && ctx.Err() == nil {
		work(0, n)
		return ctx.Err()
	}
	return spread(ctx, n, piece, func() func(from, to int) { return work })
}

// With calls work for each item, as For would. Each goroutine has scratch space of its own.
func With[Scratch any](ctx context.Context, n, itemCost int, newScratch func() Scratch, work func(scratch Scratch, item int)) error {
	return spread(ctx, n, pieceOf(itemCost), func() func(from, to int) {
		scratch := newScratch()
		return func(from, to int) {
			for item := from; item < to; item++ {
				work(scratch, item)
			}
		}
	})
}

// Small reports whether For and With would stay on the caller's goroutine. Their closures are allocated
// even then, so a call that must not allocate asks first, and does a small job itself.
func Small(n, itemCost int) bool { return n <= 1 || n <= pieceOf(itemCost) }

// Cut is where part i starts, if [0, n) is cut into equal parts. It does not overflow a 32-bit int.
func Cut(n, i, parts int) int { return int(int64(n) * int64(i) / int64(parts)) }

func pieceOf(itemCost int) int { return max(1, pieceCost/max(1, itemCost)) }

func spread(ctx context.Context, n, piece int, newWorker func() func(from, to int)) error {
	var next atomic.Int64
	run := func() {
		for work := newWorker(); ctx.Err() == nil; {
			from := int(next.Add(int64(piece))) - piece
			if from >= n {
				return
			}
			work(from, min(n, from+piece))
		}
	}
	var helpers Group
	for range min(runtime.GOMAXPROCS(0), (n+piece-1)/piece) - 1 {
		helpers.Go(run)
	}
	helpers.Finish(run)
	return ctx.Err()
}
