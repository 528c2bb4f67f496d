package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// artLearner submits many rounds of art_search and art_learn at once. The index of the
// next pattern stays on the device, and the host looks at it only between submissions.
type artLearner struct {
	*artRounds
	patternsPerRound int // the mean of the last submission
}

// firstCategoryWords sizes the first buffer of categories.
const firstCategoryWords = 1 << 11

func (b *backend) NewARTLearner(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTLearner, error) {
	rounds, err := b.newARTRounds(artLayout{config}, boxes, artLearnerVariant(config.Features))
	if err != nil {
		return nil, err
	}
	return &artLearner{artRounds: rounds, patternsPerRound: b.shape.learnLanes}, nil
}

func (l *artLearner) Learn(ctx context.Context, patterns kernel.Input[int32], labels, winners []int32) error {
	s := l.newStream(ctx, &l.pacer)
	slots := make([]kernel.Match, min(len(winners), l.chunkRows())) // a label going in, a winner coming out
	for first := 0; first < len(winners); first += len(slots) {
		slots = slots[:min(len(slots), len(winners)-first)]
		l.load(s, inputOf(patterns, l.Stride()).part(first, len(slots)))
		if labels != nil {
			for i := range slots {
				slots[i].Category = labels[first+i]
			}
			s.writeAt(l.state, stateBytes, raw(slots))
		}
		l.learnLoaded(s, labels != nil)
		s.readAt(l.state, stateBytes, raw(slots))
		if err := s.finish(); err != nil {
			return err
		}
		for i, slot := range slots {
			winners[first+i] = slot.Category
		}
	}
	return nil
}

// bufferFull reports whether the buffer is what stops another category from being created.
func (l *artLearner) bufferFull() bool { return l.count == l.capacity && l.count < l.MaxCategories }

func (l *artLearner) learnLoaded(s *stream, supervised bool) {
	state, lanes := []roundState{{nextMaxSpan: l.MaxSpan}}, l.shape.learnLanes
	iterationsPerStep := l.quads() + ceilDiv(l.quads(), lanes) + 8
	learn := artLearn.on(s, artLearnConstants{features: l.Features, localSizeX: lanes, maxSteps: min(lanes, maxLoopIterations/iterationsPerStep)})
	for int(state[0].next) < l.rows && s.err == nil {
		before := state[0]
		if l.bufferFull() {
			want := max(2*l.count, ceilDiv(firstCategoryWords, l.recordWords()))
			s.err = l.grow(l.count+1, min(want, l.MaxCategories))
			if s.err != nil {
				return
			}
		}
		// Searching far past where a round will stop is wasted.
		block := min(2*l.patternsPerRound, l.pacer.budget()/l.searchCost())
		block = min(lanes, max(1, ceilDiv(block, l.shape.searchRows))*l.shape.searchRows)
		cost := block*(l.searchCost()+block*l.quads()) + stepOverhead
		rounds := min(l.pacer.budget()/cost, (l.rows-int(before.next))/min(l.patternsPerRound, block), maxStepsPerSubmission-1) + 1

		l.record(s, round{block: block, consumer: learn, consumerGroups: 1, consumerWork: block * block * l.quads(), supervised: supervised}, rounds)
		s.read(l.state, raw(state))
		if s.finish() == nil && state[0].next <= before.next && state[0].nextMaxSpan >= before.nextMaxSpan {
			s.err = errNoProgress
		}
		if s.err != nil {
			return
		}
		l.count = int(state[0].categories)
		if !l.bufferFull() { // rounds that stopped at a full buffer would lower the mean
			l.patternsPerRound = max(1, int(state[0].next-before.next)/max(1, int(state[0].rounds-before.rounds)))
		}
	}
}

func (l *artLearner) Boxes() (kernel.Boxes, error) {
	if l.count == 0 {
		return kernel.Boxes{}, nil
	}
	records := make([]int32, l.count*l.recordWords())
	err := l.categories.Read(0, raw(records))
	return l.unpack(records), err
}

// Search gives the categories to a classifier, whose layout is another. So each call moves them all.
func (l *artLearner) Search(ctx context.Context, patterns []int32, maxSpan int32, matches []kernel.Match) error {
	boxes, err := l.Boxes()
	if err != nil || boxes.Len() == 0 {
		copy(matches, slices.Repeat([]kernel.Match{kernel.NoMatch}, len(matches)))
		return err
	}
	config := l.ARTConfig
	config.MaxSpan = maxSpan
	classifier, err := l.NewARTClassifier(config, boxes)
	if err != nil {
		return err
	}
	defer classifier.Close()
	return classifier.Classify(ctx, kernel.OnHost(patterns), matches, nil)
}
