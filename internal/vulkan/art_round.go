package vulkan

import (
	"fmt"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// roundState is the head of the State buffer in glsl/art_round.glsl.
type roundState struct{ next, categories, nextMaxSpan, rounds int32 }

const stateBytes, rankingBytes = 16, 24

// artRounds holds what the kernels of glsl/art_round.glsl work on.
type artRounds struct {
	artLayout
	*backend
	count    int // categories in use
	capacity int // categories that fit in the buffer
	rows     int // patterns on the device
	pacer    pacer

	patterns, categories, state, rankings scratch
}

func (b *backend) newARTRounds(layout artLayout, boxes kernel.Boxes, used variant) (*artRounds, error) {
	if err := b.checkNow(used); err != nil {
		return nil, err
	}
	r := &artRounds{artLayout: layout, backend: b}
	if boxes.Len() == 0 {
		return r, nil
	}
	records := make([]int32, boxes.Len()*layout.recordWords())
	for j := range boxes.Len() {
		layout.pack(records[j*layout.recordWords():], boxes, j)
	}
	err := r.grow(boxes.Len(), boxes.Len())
	if err == nil {
		err = r.categories.Write(0, raw(records))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.count = boxes.Len()
	return r, nil
}

// grow moves the categories, on the device, to a buffer that holds want categories if the device allows, and at least need.
func (r *artRounds) grow(need, want int) error {
	recordBytes := 4 * r.recordWords()
	largest := largestBinding(r.device)
	if need*recordBytes > largest {
		return fmt.Errorf("%w: %d categories of %d features need %d bytes in one binding, and the device allows %d; "+
			"lower the vigilance, cap the categories or use the cpu device", vk.ErrOutOfMemory, need, r.Features, need*recordBytes, largest)
	}
	capacity := min(want, largest/recordBytes)
	larger, err := r.device.NewBuffer(capacity * recordBytes)
	if err != nil {
		return fmt.Errorf("making room for %d categories: %w", capacity, err)
	}
	old := r.categories.Buffer
	defer old.Close()
	r.categories.Buffer, r.capacity = larger, capacity
	if r.count == 0 {
		return nil
	}
	commands := r.device.NewCommands()
	commands.Copy(larger.Range(0, r.count*recordBytes), old.Range(0, r.count*recordBytes))
	return commands.Run()
}

// load puts patterns on the device, with the state at the first of them.
func (r *artRounds) load(s *stream, patterns input) {
	r.rows = patterns.rows
	s.feed(&r.patterns, patterns)
	s.reserve(&r.state, stateBytes/4+2*r.rows)
	s.upload(&r.state, raw([]roundState{{categories: int32(r.count), nextMaxSpan: r.MaxSpan}}))
}

// searchCost is the work of ranking the categories for one pattern.
func (r *artRounds) searchCost() int { return r.capacity * (r.quads() + 1) }

// round describes a search over a block of patterns, and the kernel that consumes its rankings.
type round struct {
	block          int
	consumer       pipeline[artRoundPush]
	consumerGroups int
	consumerWork   int
	supervised     bool
}

func (r *artRounds) record(s *stream, plan round, times int) {
	const maxSlices, loopOverhead = 32, 4 // the consumer merges slices one by one
	across, lanes := ceilDiv(plan.block, r.shape.searchRows), r.shape.searchLanes
	slices := min(ceilDiv(r.shape.searchGroups, across), ceilDiv(r.capacity, 4*lanes), maxSlices)
	slices = max(slices, ceilDiv(r.capacity, lanes*(maxLoopIterations/(r.quads()+loopOverhead))))
	s.reserve(&r.rankings, slices*plan.block*rankingBytes/4)
	push := artRoundPush{
		patternCount: r.rows, blockSize: plan.block, slices: slices,
		inputNorm: int(r.InputNorm()), maxSpan: int(r.MaxSpan), alpha: int(r.Alpha), beta: int(r.Beta),
		capacity: r.capacity, maxCategories: r.MaxCategories, supervised: plan.supervised,
	}
	buffers := []scratch{r.patterns, r.categories, r.state, r.rankings}
	search := artSearch.on(s, artSearchConstants{features: r.Features, localSizeX: r.shape.searchRows, localSizeY: lanes})
	s.repeat(times, func() {
		search.dispatch([3]int{across, slices, 1}, plan.block*r.searchCost(), push, buffers...)
		plan.consumer.dispatch(groups(plan.consumerGroups), plan.consumerWork, push, buffers...)
	})
}

func (r *artRounds) Close() { closeAll(r.patterns, r.categories, r.state, r.rankings) }
