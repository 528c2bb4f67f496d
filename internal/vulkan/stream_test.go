//go:build vulkan

package vulkan

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk/vktest"
)

// openBackend opens a device under the validation layer until the test ends.
func openBackend(t *testing.T, options Options) *backend {
	options.Validate, options.Unchecked = true, true
	b := expect.Must(Open(0, options))
	t.Cleanup(func() { expect.Must(0, b.Close()) })
	return b.(*backend)
}

// idle records workgroups that do next to nothing, and claims that each is so much work.
func idle(s *stream, buffers *[2]scratch, count, workEach int) {
	s.reserve(&buffers[0], 1<<20)
	s.reserve(&buffers[1], 1<<20)
	ceiling.withLanes(s, 1, none{}).groups(count, workEach, ceilingPush{}, buffers[0], buffers[1])
}

// pretendSpeed opens a GPU whose clock shows took for each submission's workgroups, and returns those times.
func pretendSpeed(t *testing.T, took func(workgroups int) time.Duration) (*backend, *[]time.Duration) {
	var times []time.Duration
	workgroups, timed := 0, 0
	vktest.PoseAsGPU(t)
	vktest.Replace(t, func(c vktest.Call) int32 {
		workgroups += int(uint32(c.Args[1]))
		return c.Real()
	}, "vkCmdDispatch")
	vktest.Replace(t, func(c vktest.Call) int32 {
		times, workgroups = append(times, took(workgroups)), 0
		return c.Real()
	}, "vkQueueSubmit")
	vktest.SetSpeed(t, func() time.Duration {
		timed++
		return times[timed-1]
	})
	return openBackend(t, Options{}), &times
}

func TestFillingASlowGPUNeverTakesLongerThanTwoBudgets(t *testing.T) {
	const each = 10 * time.Millisecond // so that the 256 workgroups that fill it would take 2.6 s
	b, times := pretendSpeed(t, func(workgroups int) time.Duration { return time.Duration(workgroups) * each })
	s := b.newStream(t.Context(), new(pacer))
	idle(s, new([2]scratch), 600, minBudget/4)
	expect.Must(0, s.finish())
	expect.Equal(t, b.Counters().DeviceTime, 600*each)
	if longest := slices.Max(*times); longest > 2*submissionTime+each || longest < submissionTime {
		t.Errorf("the longest submission took %v", longest)
	}
}

func TestLongWorkgroupsStillComeToFillAWideGPU(t *testing.T) {
	const wave = 60 * time.Millisecond // more than a budget, for one workgroup or for 256
	b, times := pretendSpeed(t, func(workgroups int) time.Duration { return time.Duration(ceilDiv(workgroups, 256)) * wave })
	s := b.newStream(t.Context(), new(pacer))
	idle(s, new([2]scratch), 100*256, 1000*minBudget)
	expect.Must(0, s.finish())
	if len(*times) > 150 || slices.Max(*times) > 2*wave {
		t.Errorf("100 waves took %d submissions, of up to %v", len(*times), slices.Max(*times))
	}
}

// Every query must rank half of the rows exactly. The clock charges a workgroup of the ranking for its whole quota, at 8 ns for a lane's iteration.
func TestTheExactRankingStaysWithinTheBudget(t *testing.T) {
	var times []time.Duration
	const workgroupTime = 64 * rankQuota * 8 * time.Nanosecond
	var open time.Duration
	ranked, timed := 0, 0
	vktest.PoseAsGPU(t)
	vktest.Replace(t, func(c vktest.Call) int32 {
		times, open = append(times, open), 0
		return c.Real()
	}, "vkQueueSubmit")
	vktest.SetSpeed(t, func() time.Duration {
		timed++
		return max(time.Microsecond, times[timed-1])
	})
	b := openBackend(t, Options{Trace: func(d Dispatch) {
		open += time.Duration(d.Work / 20)
		if d.Shader == "nearest_rank" {
			ranked += d.Workgroups
			open += time.Duration(d.Workgroups) * workgroupTime
		}
	}})
	const count, features = 1500, 16
	rows := noiseRows(count, features)
	for i := range rows.Values {
		rows.Values[i] = rows.Values[i]/1000 + float32(i/features%2*2000)
	}
	index, found := expect.Must(b.NewIndex(rows, kernel.Euclidean)), make([]kernel.Neighbor, count)
	defer index.Close()
	expect.Must(0, index.Nearest(t.Context(), kernel.OnHost(rows.Values), 1, found))
	for query, neighbor := range found {
		expect.Equal(t, neighbor, kernel.Neighbor{Row: int32(query)})
	}
	if longest := slices.Max(times); longest > 2*submissionTime || time.Duration(ranked)*workgroupTime < 4*submissionTime {
		t.Errorf("the longest submission took %v, and the ranking had %d workgroups", longest, ranked)
	}
}

func TestAPretendedGPUShowsItsDispatchesAndIsWaitedForOnce(t *testing.T) {
	var traced []Dispatch
	b := openBackend(t, Options{Multiprocessors: 132, Trace: func(d Dispatch) { traced = append(traced, d) }})
	s := b.newStream(t.Context(), new(pacer))
	idle(s, new([2]scratch), 10*528, multiprocessorBudget/4)
	expect.Must(0, s.finish())
	expect.Equal(t, traced, slices.Repeat([]Dispatch{{"ceiling", 528, 132 * multiprocessorBudget, false}}, 10))
	c := b.Counters()
	expect.Equal(t, []int{b.shape.fullGroups, c.Submissions, c.Dispatches, c.Workgroups, c.Waits}, []int{264, 10, 10, 5280, 1})
}

func TestCancellingStopsAtTheNextSubmission(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	recorded := 0
	b := openBackend(t, Options{Multiprocessors: 132, Trace: func(Dispatch) {
		recorded++
		if recorded == 5 {
			cancel()
		}
	}})
	s := b.newStream(ctx, new(pacer))
	idle(s, new([2]scratch), 100*528, multiprocessorBudget/4)
	expect.Is(t, s.finish(), context.Canceled)
	expect.Equal(t, []int{b.Counters().Submissions, b.Counters().Waits}, []int{4, 1})
}

func TestRepeatedStepsAreReplayed(t *testing.T) {
	encoded := vktest.Count(t, "vkCmdDispatch")
	b := openBackend(t, Options{Multiprocessors: 132})
	s, buffers := b.newStream(t.Context(), new(pacer)), new([2]scratch)
	s.repeat(5000, func() { idle(s, buffers, 1, 1) })
	expect.Must(0, s.finish())
	expect.Equal(t, []int{b.Counters().Dispatches, b.Counters().Waits}, []int{5000, 1})
	if *encoded > 600 {
		t.Errorf("%d dispatches were encoded", *encoded)
	}
	s.repeat(5000, func() { s.upload(&buffers[0], make([]byte, 4)) })
	expect.Refused(t, s.finish(), "a repeated step made a transfer")
}

func TestSwitches(t *testing.T) {
	vktest.PoseAsNVIDIA(t, 46)
	for list, want := range map[string]struct {
		multiprocessors int
		subgroups       bool
	}{
		"": {46, true}, "no-subgroups": {46, false}, "minimum-limits": {46, false}, "staging,multiprocessors=132": {132, true},
	} {
		f := openBackend(t, expect.Must(ParseSwitches(list))).features
		expect.Equal(t, []any{list, f.Multiprocessors, f.SubgroupArithmetic}, []any{list, want.multiprocessors, want.subgroups})
	}
	for _, word := range []string{"multiprocessors=0", "multiprocessors=many", "132", "subgroups"} {
		_, err := ParseSwitches("validate," + word)
		expect.Refused(t, err, `"`+word+`": want validate`)
	}
}

func TestCooperativeMatricesAreTakenUnlessSwitchedOff(t *testing.T) {
	expect.Equal(t, len(openBackend(t, expect.Must(ParseSwitches("no-cooperative-matrices"))).features.CooperativeMatrices), 0)
	if os.Getenv("VKANN_TEST_COOPERATIVE") != "" && len(openBackend(t, Options{}).features.CooperativeMatrices) == 0 {
		t.Error("none were found")
	}
}
