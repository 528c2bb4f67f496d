//go:build vulkan

package vk

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func open(t *testing.T, options Options) *Device {
	t.Helper()
	options.Validate = true
	d := expect.Must(Open(0, options))
	t.Cleanup(func() { expect.Must(0, d.Close()) })
	return d
}

func bothPaths(t *testing.T, test func(*testing.T, *Device)) {
	t.Run("default", func(t *testing.T) { test(t, open(t, Options{})) })
	t.Run("staging", func(t *testing.T) { test(t, open(t, Options{ForceStaging: true, MinimumLimits: true})) })
}

var affine = expect.Must(os.ReadFile("testdata/affine.spv"))

func floats(d *Device, values ...float32) *Buffer {
	b := expect.Must(d.NewBuffer(4 * len(values)))
	return expect.Must(b, b.Write(0, Bytes(values)))
}

func push(count int, offset float32) []byte {
	return Bytes([]uint32{uint32(count), math.Float32bits(offset)})
}

var one = [3]int{1, 1, 1}

// chain adds 1.5 to three numbers, steps times over, in one submission.
func chain(d *Device, steps int) (*Commands, *Buffer) {
	p := expect.Must(d.NewPipeline(affine, 4, math.Float32bits(0.5)))
	a, b, gain := floats(d, 1, 2, 3), floats(d, 0, 0, 0), floats(d, 1)
	commands := d.NewCommands()
	for range steps {
		commands.Dispatch(p, one, push(3, 1), a.All(), b.All(), gain.All())
		commands.Copy(a.All(), b.All())
	}
	return commands, a
}

func holds(t *testing.T, b *Buffer, want ...float32) {
	t.Helper()
	got := make([]float32, len(want))
	if err := b.Read(0, Bytes(got)); err != nil || !bytes.Equal(Bytes(got), Bytes(want)) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestDependentWorkRunsInOrderAndReplays(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		commands, result := chain(d, 100)
		expect.Must(0, commands.Run())
		holds(t, result, 151, 152, 153)
		expect.Must(0, commands.Run())
		holds(t, result, 301, 302, 303)
	})
}

func TestAnIndirectDispatchTakesItsWorkgroupsFromTheDevice(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		p := expect.Must(d.NewPipeline(affine, 1, math.Float32bits(0.5)))
		in, out, gain, counts := floats(d, 1, 2, 3), floats(d, 0, 0, 0), floats(d, 1), expect.Must(d.NewBuffer(24))
		commands := d.NewCommands()
		commands.Write(counts.All(), Bytes([]uint32{0, 1, 1, 2, 1, 1}))
		commands.DispatchIndirect(p, counts.Range(12, 12), push(3, 1), in.All(), out.All(), gain.All())
		commands.DispatchIndirect(p, counts.Range(0, 12), push(3, 9), in.All(), out.All(), gain.All())
		expect.Must(0, commands.Run())
		holds(t, out, 2.5, 3.5, 0)
		commands.DispatchIndirect(p, counts.All(), push(3, 1), in.All(), out.All(), gain.All())
		expect.Refused(t, commands.Run(), "not three whole words")
	})
}

func TestMoreBindingsThanOnePoolHolds(t *testing.T) {
	d := open(t, Options{MinimumLimits: true})
	const count = 2 * poolCapacity
	p, x, y, gain := expect.Must(d.NewPipeline(affine, 1)), floats(d, 5), expect.Must(d.NewBuffer(256*count)), floats(d, 2)
	commands := d.NewCommands()
	commands.Fill(y.All(), 0)
	want := make([]float32, 64*count)
	for i := range count {
		commands.Dispatch(p, one, push(1, float32(i)), x.All(), y.Range(256*i, 4), gain.All())
		want[64*i] = float32(10 + i)
	}
	expect.Must(0, commands.Run())
	holds(t, y, want...)
}

func TestTransfersLargerThanTheStagingBuffer(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		data := make([]byte, 2*blockSize+13)
		expect.Must(rand.NewChaCha8([32]byte{}).Read(data))
		b := expect.Must(d.NewBuffer(len(data) + 7))
		expect.Must(0, b.Write(7, data))
		got := make([]byte, len(data)-2)
		expect.Must(0, b.Read(9, got))
		if !bytes.Equal(got, data[2:]) {
			t.Error("the bytes changed")
		}
	})
	if floats(open(t, Options{ForceStaging: true}), 1).mapped != nil {
		t.Error("ForceStaging left a buffer mapped")
	}
}

func TestBuffersShareAllocationsAndGiveThemBack(t *testing.T) {
	d := open(t, Options{MinimumLimits: true})
	before := d.Allocated()
	var buffers []*Buffer
	for i := range 5000 {
		buffers = append(buffers, floats(d, float32(i)))
	}
	buffers = append(buffers, expect.Must(d.NewBuffer(3*blockSize)))
	for i, b := range buffers {
		if i < 5000 {
			holds(t, b, float32(i))
		}
		b.Close()
	}
	if d.Allocated() > before+blockSize {
		t.Errorf("%d bytes held, %d before", d.Allocated(), before)
	}
}

func TestRunningOutOfMemorySaysWhatWasNeeded(t *testing.T) {
	d := open(t, Options{MemoryLimit: 8 << 20})
	if _, err := d.NewBuffer(9 << 20); !errors.Is(err, ErrOutOfMemory) || !strings.Contains(err.Error(), "needed 9.0 MiB") {
		t.Error(err)
	}
	holds(t, floats(d, 7), 7)
}

func TestTheDevicesClockTimesASubmission(t *testing.T) {
	d := open(t, Options{})
	commands := d.NewCommands()
	commands.Fill(expect.Must(d.NewBuffer(blockSize)).All(), 1)
	elapsed := expect.Must(expect.Must(commands.Submit()).Wait())
	expect.Equal(t, elapsed > 0 && elapsed == d.Counters().DeviceTime, true)
}

func TestPipelineCacheCarriesOver(t *testing.T) {
	d := open(t, Options{})
	expect.Must(d.NewPipeline(affine, 4))
	saved := expect.Must(d.PipelineCache())
	if len(saved) < 32 {
		t.Fatalf("a cache of %d bytes has no header", len(saved))
	}
	commands, result := chain(open(t, Options{PipelineCache: saved}), 2)
	expect.Must(0, commands.Run())
	holds(t, result, 4, 5, 6)
}

func TestManyGoroutinesShareADevice(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				commands, result := chain(d, 2*i)
				defer result.Close()
				expect.Equal(t, commands.Run(), nil)
				holds(t, result, float32(3*i+1))
			})
		}
		group.Wait()
	})
}

func TestMistakesAreErrors(t *testing.T) {
	d := open(t, Options{MinimumLimits: true})
	p, b, closed := expect.Must(d.NewPipeline(affine, 1)), expect.Must(d.NewBuffer(1<<20)), floats(d, 1)
	foreign, small := floats(open(t, Options{}), 1), b.Range(0, 4)
	closed.Close()
	dispatch := func(groups [3]int, push []byte, ranges ...Range) error {
		commands := d.NewCommands()
		commands.Dispatch(p, groups, push, ranges...)
		return commands.Run()
	}
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"65536 workgroups along y":     dispatch([3]int{1, 65536, 1}, push(0, 0), small, small, small),
		"4 bytes for the shader's 8":   dispatch(one, push(0, 0)[:4], small, small, small),
		"2 ranges":                     dispatch(one, push(0, 0), small, small),
		"binding 5: 1048576 bytes":     dispatch(one, push(0, 0), small, small, b.All()),
		"not a multiple of 256":        dispatch(one, push(0, 0), b.Range(16, 4), small, small),
		"buffer used after Close":      dispatch(one, push(0, 0), closed.All(), small, small),
		"not of this device":           dispatch(one, push(0, 0), foreign.All(), small, small),
		"outside a buffer":             b.Write(1<<20-1, []byte{1, 2}),
		"must be positive":             second(d.NewBuffer(0)),
		"not SPIR-V":                   second(d.NewPipeline([]byte("#version 450 and so on.."))),
		"256 invocations":              second(d.NewPipeline(affine, 256)),
		"16896 bytes of shared memory": second(d.NewPipeline(affine, 128, 0, 33)),
		"has index 99":                 second(Open(99, Options{})),
	} {
		expect.Refused(t, err, want)
	}
}

func TestCloseFreesEverythingAndEndsUse(t *testing.T) {
	d := open(t, Options{ForceStaging: true})
	commands, result := chain(d, 1)
	expect.Must(0, commands.Run())
	expect.Must(0, d.Close()) // the layer reports any object that is left
	result.Close()
	expect.Is(t, commands.Run(), ErrClosed)
}

// undeclared hides a command's accesses, so that it gets no barrier.
type undeclared struct{ command }

func (undeclared) accesses() []access { return nil }

func TestValidationSeesAMissingBarrierAndALeak(t *testing.T) {
	d := expect.Must(Open(0, Options{Validate: true}))
	commands, result := chain(d, 1)
	commands.list[1] = undeclared{commands.list[1]}
	expect.Refused(t, commands.Run(), "HAZARD")
	delete(d.buffers, result)
	expect.Refused(t, d.Close(), "VkBuffer")
}

func TestASubmissionThatEndsEarlyLosesTheDevice(t *testing.T) {
	d := open(t, Options{})
	expect.Must(0, d.NewCommands().Run())
	d.queue.completed.mapped = make([]byte, 4*maxInFlight)
	expect.Is(t, d.NewCommands().Run(), ErrDeviceLost)
	_, err := d.NewBuffer(4)
	expect.Is(t, err, ErrDeviceLost)
}

func TestRecordedTransfersKeepTheirPlaceInTheOrder(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		a, b, got := floats(d, 0), floats(d, 0), make([]float32, 3)
		c := d.NewCommands()
		c.Write(a.All(), Bytes([]float32{1}))
		c.Copy(b.All(), a.All())
		c.Write(a.All(), Bytes([]float32{2}))
		c.Read(b.All(), Bytes(got[0:1]))
		c.Copy(b.All(), a.All())
		c.Read(b.All(), Bytes(got[1:2]))
		c.Write(b.All(), Bytes([]float32{3}))
		c.Read(b.All(), Bytes(got[2:3]))
		expect.Must(0, c.Run())
		expect.Equal(t, got, []float32{1, 2, 3})
		c.Read(b.All(), Bytes(got))
		if c.Run() == nil {
			t.Error("a transfer of the wrong size ran")
		}
	})
}
