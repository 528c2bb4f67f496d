package door

import (
	"encoding/json"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/vkann/vkann/internal/base/expect"
)

// The Python package's tests cover the operations. These cover the life of a call, without cgo.

type fields = map[string]any

// share gives Go's values as a host would give its own.
func share[T element](t *testing.T, values []T, shape ...int) *array {
	holder := new(call)
	t.Cleanup(holder.pinned.Unpin)
	return lend(holder, values, shape...)
}

type testReply struct {
	Progress *float64
	Failure  *failure
	Result   struct{ Fields map[string]*array }
}

func wait(d *Door, number int64, most time.Duration) (r testReply) {
	text := d.Wait(number, most)
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	expect.Must(0, json.Unmarshal(unsafe.Slice(text, length), &r))
	return r
}

// ask leaves the call open until the test ends, so that its arrays can be read.
func ask(t *testing.T, d *Door, number int64, request fields) testReply {
	d.Start(number, expect.Must(json.Marshal(request)))
	t.Cleanup(func() { d.End(number) })
	return wait(d, number, time.Minute)
}

func training(t *testing.T, kind string, settings map[string][]string) fields {
	rows := fields{"matrix": share(t, []float64{0, 1, 10, 11}, 4, 1), "labels": share(t, []int32{1, 1, 0, 0}), "classes": []string{"high", "low"}}
	return fields{"operation": "train", "device": "cpu", "kind": kind, "new": 7, "settings": settings, "rows": rows}
}

func TestGoroutinesShareAModel(t *testing.T) {
	d := New()
	expect.Equal(t, ask(t, d, 1, training(t, "knn", map[string][]string{"k": {"1"}})).Failure, nil)
	request := fields{"operation": "predict", "device": "auto", "model": 7, "rows": fields{"matrix": share(t, []float32{9, 2}, 2, 1)}}
	var callers sync.WaitGroup
	for number := range int64(20) {
		callers.Go(func() {
			expect.Equal(t, values[int32](ask(t, d, 10+number, request).Result.Fields["classes"]), []int32{0, 1})
		})
	}
	callers.Wait()
	expect.Equal(t, ask(t, d, 2, fields{"operation": "release", "model": 7}).Failure, nil)
	expect.Equal(t, len(d.models), 0)
}

func TestEndingACallCancelsIt(t *testing.T) {
	d := New()
	d.Start(1, expect.Must(json.Marshal(training(t, "mlp", map[string][]string{"epochs": {"16000000"}, "hidden": {"2000,2000"}}))))
	expect.Equal(t, wait(d, 1, time.Millisecond).Progress != nil, true)
	d.End(1)
	d.End(1)
	runtime.GC() // a pinner that is left holding something panics now
	expect.Equal(t, []int{len(d.calls), len(d.models)}, []int{0, 0})
}

func TestAFailureHasItsCause(t *testing.T) {
	d := New()
	for number, c := range []struct {
		request     fields
		cause, text string
	}{
		{training(t, "mlp", map[string][]string{"rate": {"fast"}}), "input", "\x00rate\x00\x00 \"fast\": want a number"},
		{fields{"operation": "load", "path": share(t, []byte("absent.bin"))}, "file", "absent.bin: "},
		{fields{"operation": "predict", "model": 99}, "system", "vkann has a fault"},
	} {
		got := ask(t, d, int64(number), c.request).Failure
		expect.Equal(t, []any{got.Cause, strings.HasPrefix(got.Text, c.text)}, []any{c.cause, true})
	}
}
