//go:build vulkan

package vk

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/vktest"
)

func TestTheHostWaitsOnlyForAFourthSubmissionOrAResult(t *testing.T) {
	waits := vktest.Count(t, "vkWaitForFences")
	bothPaths(t, func(t *testing.T, d *Device) {
		p := expect.Must(d.NewPipeline(affine, 4, math.Float32bits(0.5)))
		x, y, gain := floats(d, 0), floats(d, 0), floats(d, 1)
		expect.Must(0, d.NewCommands().Run())
		*waits = 0
		before, got, input := d.Counters(), make([]float32, 5), []float32{0}
		var submissions []*Submission
		for i := range got {
			input[0] = float32(10 * i) // the last submission has let go of it
			commands := d.NewCommands()
			commands.Write(x.All(), Bytes(input))
			commands.Dispatch(p, [3]int{1, 1, 1}, push(1, 1), x.All(), y.All(), gain.All())
			commands.Read(y.All(), Bytes(got[i:i+1]))
			submissions = append(submissions, expect.Must(commands.Submit()))
			expect.Equal(t, *waits, max(0, i+1-maxInFlight))
		}
		for _, s := range submissions {
			before.DeviceTime += expect.Must(s.Wait())
		}
		expect.Equal(t, got, []float32{1.5, 11.5, 21.5, 31.5, 41.5})
		want := Counters{before.Submissions + 5, 5, 5, before.Waits + 1, before.Uploaded + 20, 20, before.DeviceTime, d.Counters().WaitingTime}
		expect.Equal(t, d.Counters(), want)
	})
}

func TestARepeatedListIsEncodedOnceForEachSlot(t *testing.T) {
	encoded := vktest.Count(t, "vkCmdDispatch")
	bothPaths(t, func(t *testing.T, d *Device) {
		commands, result := chain(d, 10)
		*encoded = 0
		for range 20 {
			expect.Must(commands.Submit())
		}
		holds(t, result, 301, 302, 303)
		expect.Equal(t, *encoded, 10*maxInFlight)
		commands.Fill(result.Range(0, 4), 0) // a list that has grown is another list
		expect.Must(0, commands.Run())
		holds(t, result, 0, 317, 318)
	})
}

// Whichever way its transfers go, any mixture of calls gives what doing them one by one would.
func TestSubmissionsActAsIfInOrder(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		const size = minQueuedUpload
		rapid.Check(t, func(r *rapid.T) {
			var buffers [3]*Buffer
			var model [3]byte
			for i := range buffers {
				buffers[i] = expect.Must(d.NewBuffer(size))
				defer buffers[i].Close()
				expect.Must(0, buffers[i].Write(0, make([]byte, size)))
			}
			var reads [][]byte
			var want []byte
			var pending []*Submission
			pick, commands := rapid.IntRange(0, len(buffers)-1), d.NewCommands()
			submit := func() {
				pending, commands = append(pending, expect.Must(commands.Submit())), d.NewCommands()
			}
			for step, action := range rapid.SliceOfN(rapid.IntRange(0, 6), 10, 30).Draw(r, "actions") {
				i, data := pick.Draw(r, "buffer"), slices.Repeat([]byte{byte(step + 1)}, size)
				switch action {
				case 0:
					commands.Write(buffers[i].All(), data)
					model[i] = data[0]
				case 1:
					commands.Read(buffers[i].All(), data)
					reads, want = append(reads, data), append(want, model[i])
				case 2:
					commands.Copy(buffers[i].All(), buffers[(i+1)%3].All())
					model[i] = model[(i+1)%3]
				case 3:
					submit()
				case 4:
					expect.Must(0, commands.Run())
					commands = d.NewCommands()
				case 5:
					submit()
					expect.Must(0, buffers[i].Write(0, data))
					model[i] = data[0]
				case 6:
					submit()
					expect.Must(0, buffers[i].Read(0, data))
					reads, want = append(reads, data), append(want, model[i])
				}
			}
			submit()
			for _, s := range pending {
				expect.Must(s.Wait())
			}
			for i, read := range reads {
				if read[0] != want[i] || read[size-1] != want[i] {
					r.Fatalf("read %d gave %d to %d, want %d", i, read[0], read[size-1], want[i])
				}
			}
		})
	})
}

func TestACopyEngineTakesTheUploadsThatNothingIsUsing(t *testing.T) {
	engine := vktest.AddCopyEngine(t)
	d := open(t, Options{ForceStaging: true})
	data := make([]float32, minQueuedUpload/4)
	inputs := []*Buffer{expect.Must(d.NewBuffer(minQueuedUpload)), expect.Must(d.NewBuffer(minQueuedUpload))}
	results := expect.Must(d.NewBuffer(12))
	for i, want := range []int{1, 2, 2} { // the third upload's buffer is in use, so it keeps its place among the work
		data[0] = float32(i + 1)
		commands := d.NewCommands()
		commands.Write(inputs[i%2].All(), Bytes(data))
		commands.Copy(results.Range(4*i, 4), inputs[i%2].Range(0, 4))
		expect.Must(commands.Submit())
		if engine.Submissions != want {
			t.Errorf("the engine has had %d submissions after upload %d", engine.Submissions, i)
		}
	}
	holds(t, results, 1, 2, 3)
	if engine.ExclusiveBuffers > 0 {
		t.Errorf("%d buffers are not shared between the queues", engine.ExclusiveBuffers)
	}
}

func TestClosingWaitsForTheWork(t *testing.T) {
	bothPaths(t, func(t *testing.T, d *Device) {
		commands, result := chain(d, 200)
		got := make([]float32, 3)
		commands.Read(result.All(), Bytes(got))
		s := expect.Must(commands.Submit())
		result.Close() // the layer objects if it is still in use
		expect.Must(s.Wait())
		expect.Equal(t, got[0], 301)
	})
}

func TestLosingTheDeviceFailsEverySubmissionInFlight(t *testing.T) {
	vktest.Fail(t, "vkWaitForFences", vktest.DeviceLost)
	d := open(t, Options{})
	commands, result := chain(d, 1)
	got := []float32{-1}
	commands.Read(result.Range(0, 4), Bytes(got))
	for _, s := range []*Submission{expect.Must(commands.Submit()), expect.Must(commands.Submit())} {
		if _, err := s.Wait(); !errors.Is(err, ErrDeviceLost) || got[0] != -1 {
			t.Error(err, got)
		}
	}
	_, err := commands.Submit()
	expect.Is(t, err, ErrDeviceLost)
}
