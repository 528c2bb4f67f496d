package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// The least garbage of a job that loads its rows, and of one that passes batch after batch.
const loadingGarbage, streamingGarbage = 16 << 20, 64 << 20

// limitGarbage is for a job that holds many rows. Go lets garbage grow as large as what is in use, which would double the job's
// peak. Until the result is called, the garbage may be a twentieth of that, or else leastBytes, so that a small job seldom collects.
func limitGarbage(leastBytes uint64) (end func()) {
	const leastPercent = 5
	var mu sync.Mutex
	ended, usual := false, debug.SetGCPercent(100)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var adjust func(struct{})
	adjust = func(struct{}) {
		mu.Lock()
		defer mu.Unlock()
		if ended {
			return
		}
		metrics.Read(live)
		debug.SetGCPercent(int(min(100, max(leastPercent, 100*leastBytes/(1+live[0].Value.Uint64())))))
		runtime.AddCleanup(new(*int), adjust, struct{}{}) // which runs after the next collection
	}
	adjust(struct{}{})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		ended = true
		debug.SetGCPercent(usual)
	}
}
