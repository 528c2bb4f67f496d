// Package door runs the library for a host in another language. A call is a request and a reply in JSON, in which an array is
// an address with a shape. The host numbers its calls and its models itself, so that an interrupt between any two of its steps loses neither.
package door

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkann/vkann/nets"
)

// operations are what a request can ask for. Each one's function says which fields it reads, and what it returns.
var operations = map[string]func(*call) (result, error){
	"devices": (*call).listDevices, "settings": (*call).listSettings, "close": (*call).closeDevices,
	"train": (*call).train, "load": (*call).load, "save": (*call).save, "bytes": (*call).encode, "rows": (*call).storedRows, "release": (*call).release,
	"predict": (*call).predict, "neighbors": (*call).neighbors, "distances": (*call).distances,
	"evaluate": (*call).evaluate, "plot": (*call).plot, "report": (*call).report, "summarize": (*call).summarize, "write_fcs": (*call).writeFCS,
}

// Door holds one host's calls, models and devices. It is safe for concurrent use.
type Door struct {
	devices nets.Pool
	sweeper *time.Timer

	mu          sync.Mutex
	calls       map[int64]*call
	models      map[int64]*heldModel
	deviceNotes []note // which the next reply carries
}

// New opens no device yet.
func New() *Door {
	d := &Door{calls: map[int64]*call{}, models: map[int64]*heldModel{}, sweeper: time.AfterFunc(math.MaxInt64, debug.FreeOSMemory)}
	d.devices.Warn = func(err error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.deviceNotes = append(d.deviceNotes, note{spell(err), true})
	}
	return d
}

// call is one request, from its start until the host has read its reply.
type call struct {
	request
	door     *Door
	ctx      context.Context
	cancel   context.CancelFunc
	progress atomic.Uint64 // the bits of the share that is done
	notes    []note

	done   chan struct{}
	reply  []byte // set before done is closed
	pinned runtime.Pinner

	shown runtime.Pinner // holds the latest text of the progress, for the thread that waits
}

// Start begins a call. It keeps nothing of the text.
func (d *Door) Start(number int64, text []byte) {
	c := &call{door: d, done: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	err := json.Unmarshal(text, &c.request)
	d.mu.Lock()
	d.calls[number] = c
	d.mu.Unlock()
	if err == nil && c.isBrief() { // waking another thread would take longer than the call does
		c.run(nil)
	} else {
		go c.run(err)
	}
}

// Wait gives the reply or, after some time without one, {"progress": SHARE}. The text ends in a zero byte. One thread waits for a call.
func (d *Door) Wait(number int64, most time.Duration) *byte {
	d.mu.Lock()
	c := d.calls[number]
	d.mu.Unlock()
	if c == nil {
		return nil
	}
	timer := time.NewTimer(most)
	defer timer.Stop()
	select {
	case <-c.done:
		return &c.reply[0]
	case <-timer.C:
		text := fmt.Appendf(nil, `{"progress": %.4f}`+"\x00", math.Float64frombits(c.progress.Load()))
		c.shown.Unpin()
		c.shown.Pin(&text[0])
		return &text[0]
	}
}

// End cancels a call that is still running, and returns once it reads none of the host's memory. It passes over an unknown number.
func (d *Door) End(number int64) {
	d.mu.Lock()
	c := d.calls[number]
	delete(d.calls, number)
	d.mu.Unlock()
	if c == nil {
		return
	}
	c.cancel()
	<-c.done
	c.pinned.Unpin()
	c.shown.Unpin()
}

// run takes the error of reading the request.
func (c *call) run(err error) {
	defer close(c.done)
	defer c.door.sweepAfter(time.Now())
	var r result
	if err == nil {
		r, err = c.operate()
	}
	c.door.mu.Lock()
	notes := append(c.door.deviceNotes, c.notes...) //nolint:gocritic // the door's list starts anew
	c.door.deviceNotes = nil
	c.door.mu.Unlock()
	c.reply, err = json.Marshal(reply{r, notes, failureOf(err)})
	if err != nil {
		c.reply, _ = json.Marshal(reply{Failure: failureOf(fault{err})}) // which has only text
	}
	c.reply = append(c.reply, 0)
	c.pinned.Pin(&c.reply[0])
}

// operate turns a panic into an error, since it would otherwise end the host.
func (c *call) operate() (_ result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault{fmt.Errorf("vkann has a fault: %v\n\n%s", cause, debug.Stack())}
		}
	}()
	return operations[c.Operation](c)
}

// sweepAfter gives a long call's garbage back to the system, unless more such calls follow at once and can reuse it.
// Go would otherwise keep it for minutes, since it collects only as it allocates.
func (d *Door) sweepAfter(start time.Time) {
	const longCall, pause = 10 * time.Millisecond, 500 * time.Millisecond
	if time.Since(start) > longCall {
		d.sweeper.Reset(pause)
	}
}

func (c *call) setProgress(p nets.Progress) {
	c.progress.Store(math.Float64bits(min(1, float64(p.Done)/float64(max(1, p.Total)))))
}
