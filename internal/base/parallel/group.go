package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a [sync.WaitGroup] that passes a goroutine's panic on to the caller of Finish. There a host such as Python can recover from it,
// where it would otherwise end the process.
type Group struct {
	running  sync.WaitGroup
	panicked atomic.Pointer[string]
}

// Go runs work on a new goroutine.
func (g *Group) Go(work func()) {
	g.running.Go(func() { g.run(work) })
}

// Finish runs more work on the caller's goroutine, and then waits. Even if that work panics, the others have ended by then.
func (g *Group) Finish(work func()) {
	g.run(work)
	g.running.Wait()
	if text := g.panicked.Load(); text != nil {
		panic(*text)
	}
}

func (g *Group) run(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			g.panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	work()
}
