// Package parallel spreads a loop over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// pieceCost is the work in one piece: enough to repay a goroutine, and little enough to balance.
const pieceCost = 1 << 16

// For calls work on pieces that cover 0 to n, where an item costs about itemCost
// simple operations. A small job stays on the caller's goroutine. Cancellation is
// seen between pieces.
func For(ctx context.Context, n, itemCost int, work func(from, to int)) error {
	piece := max(1, pieceCost/max(1, itemCost))
	var next atomic.Int64
	run := func() {
		for ctx.Err() == nil {
			from := int(next.Add(int64(piece))) - piece
			if from >= n {
				return
			}
			work(from, min(n, from+piece))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+piece-1)/piece) - 1 {
		helpers.Go(run)
	}
	run()
	helpers.Wait()
	return ctx.Err()
}
