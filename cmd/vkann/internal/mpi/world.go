package mpi

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
)

// World is all the ranks of a job, as nets.Ranks. It calls MPI from one thread of its own.
type World struct {
	*library
	rank, size int32
	calls      chan func()
}

// Join starts MPI. Without a launcher, the process is a job of one rank.
func Join() (*World, error) {
	l, err := load()
	if err != nil {
		return nil, err
	}
	w := &World{library: l, calls: make(chan func())}
	go func() {
		runtime.LockOSThread()
		for call := range w.calls {
			call()
		}
	}()
	var provided int32
	if err := w.call("MPI_Init_thread", func() uintptr {
		if code := dl.Call(l.initThread, 0, 0, l.threadFunneled, uintptr(unsafe.Pointer(&provided))); int32(code) != 0 {
			return code
		}
		return dl.Call(l.commRank, l.world, uintptr(unsafe.Pointer(&w.rank))) | dl.Call(l.commSize, l.world, uintptr(unsafe.Pointer(&w.size)))
	}); err != nil {
		return nil, err
	}
	if w.size == 1 {
		if err := checkAlone(l.family); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *World) call(name string, call func() uintptr) error {
	done := make(chan int32)
	w.calls <- func() { done <- int32(call()) }
	if code := <-done; code != 0 {
		return fmt.Errorf("%s failed with error %d", name, code)
	}
	return nil
}

// Rank is this process's number.
func (w *World) Rank() int { return int(w.rank) }

// Size is the number of ranks.
func (w *World) Size() int { return int(w.size) }

// AllReduce replaces each value with its sum over the ranks.
func (w *World) AllReduce(values []float64) (err error) {
	const most = 1 << 27 // MPI counts in 32 bits
	for part := range slices.Chunk(values, most) {
		err = cmp.Or(err, w.call("MPI_Allreduce", func() uintptr {
			return dl.Call(w.allreduce, w.inPlace, uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), w.double, w.sum, w.world)
		}))
	}
	return err
}

// AllGather returns every rank's bytes.
func (w *World) AllGather(own []byte) ([][]byte, error) {
	length, lengths, starts := int32(min(len(own), math.MaxInt32)), make([]int32, w.size), make([]int32, w.size)
	if err := w.call("MPI_Allgather", func() uintptr {
		return dl.Call(w.allgather, uintptr(unsafe.Pointer(&length)), 1, w.int, uintptr(unsafe.Pointer(&lengths[0])), 1, w.int, w.world)
	}); err != nil {
		return nil, err
	}
	var total int64
	for rank, n := range lengths {
		starts[rank], total = int32(total), total+int64(n)
	}
	if total >= math.MaxInt32 {
		return nil, fmt.Errorf("the ranks have %d bytes to exchange at once, and the limit is 2 GiB", total)
	}
	joined, all := make([]byte, total+1), make([][]byte, w.size)
	for rank, start := range starts {
		all[rank] = joined[start:][:lengths[rank]:lengths[rank]]
	}
	copy(all[w.rank], own)
	return all, w.call("MPI_Allgatherv", func() uintptr {
		return dl.Call(w.allgatherv, w.inPlace, 0, w.byte, uintptr(unsafe.Pointer(&joined[0])), uintptr(unsafe.Pointer(&lengths[0])), uintptr(unsafe.Pointer(&starts[0])), w.byte, w.world)
	})
}

// Send waits for a rank to Receive as many bytes, which are one or more and under 2 GiB.
func (w *World) Send(to int, data []byte) error {
	return w.call("MPI_Send", func() uintptr {
		return dl.Call(w.send, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), w.byte, uintptr(to), 0, w.world)
	})
}

// Receive fills data with what a rank sends.
func (w *World) Receive(from int, data []byte) error {
	var status [8]int64 // larger than any family's MPI_Status
	return w.call("MPI_Recv", func() uintptr {
		return dl.Call(w.recv, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), w.byte, uintptr(from), 0, w.world, uintptr(unsafe.Pointer(&status)))
	})
}

// Leave ends a job that went well.
func (w *World) Leave() error {
	return w.call("MPI_Finalize", func() uintptr { return dl.Call(w.finalize) })
}

// Abort ends every rank, this one included. It returns only if a call is still waiting for the others: the launcher
// then ends them when this process exits.
func (w *World) Abort(status int) {
	const forMessages = 100 * time.Millisecond // to reach the launcher, which may drop them afterwards
	time.Sleep(forMessages)
	select {
	case w.calls <- func() { dl.Call(w.abort, w.world, uintptr(status)) }:
		time.Sleep(10 * time.Second)
	default:
	}
}
