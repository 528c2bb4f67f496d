package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/split"
	"github.com/vkann/vkann/nets/internal/stream"
)

// streamedExamples are a stream's labelled rows: those to train on, and those held out.
type streamedExamples struct {
	trained, held *stream.Table[float32]
	ranks         ranks.Group
}

func streamExamples(ctx context.Context, survey *stream.Survey, how nets.Split, buffer *scaler.Training, a answers, h holdOut) (examples, error) {
	heldOut, count, err := chooseHeldOut(ctx, survey, how, a, h)
	if err != nil {
		return examples{}, err
	}
	newTable := func(own int, held byte) (*stream.Table[float32], error) {
		return stream.NewTable(survey, buffer.Stride, own, func(ctx context.Context, to []float32, batch nets.Data, first int) ([]float32, error) {
			rows, classes := a.classify(batch)
			rows = slices.DeleteFunc(rows, func(row int) bool { return heldOut != nil && heldOut[(first+row)/8]>>((first+row)%8)&1 != held })
			to, buffer.Values = stream.Extend(to, len(rows)*buffer.Stride)
			if err := buffer.Buffer.FromHost(ctx, model.View(batch.Matrix), scaler.RowList(rows)); err != nil {
				return nil, err
			}
			return to, a.fill(buffer, batch, rows, classes)
		})
	}
	s := &streamedExamples{ranks: survey.Ranks}
	if s.trained, err = newTable(survey.Own().Labelled()-count, 0); err != nil {
		return examples{}, err
	}
	s.held, err = newTable(count, 1)
	return examples{exampleStore: s, trained: s.trained.Rows, heldOut: s.held.Rows, targets: a.targets}, err
}

// chooseHeldOut sets a bit for each of this rank's rows that is held out, and counts them. The choice does not depend on the ranks.
func chooseHeldOut(ctx context.Context, survey *stream.Survey, how nets.Split, a answers, h holdOut) (heldOut []byte, count int, _ error) {
	if h.share == 0 {
		return nil, 0, nil
	}
	heldOut = make([]byte, survey.Own().Rows/8+1)
	hold := func(row int) {
		heldOut[row/8] |= 1 << (row % 8)
		count++
	}
	var err error
	switch memory, grouped := survey.Memory(), survey.Groups.Counts != nil; {
	case h.structured && grouped && how == nets.OrderedSplit:
		err = holdOutGroups(ctx, survey, a, survey.Groups.HoldOutLast(h.share), hold)
	case h.structured && grouped:
		err = holdOutGroups(ctx, survey, a, survey.Groups.HoldOut(h.share, h.seed+uint64(h.fold)), hold)
	case h.structured:
		err = holdOutLast(ctx, survey, a, h, hold)
	case memory == 0 || int64(survey.Rows) <= max(1<<19, memory/64):
		err = holdOutAsInMemory(ctx, survey, a, h, hold)
	default:
		err = holdOutInTurn(ctx, survey, a, h, hold)
	}
	return heldOut, count, err
}

// holdOutGroups holds out the rows of some groups but, as in memory, not those of a class that no other group has.
func holdOutGroups(ctx context.Context, survey *stream.Survey, a answers, held map[string]bool, hold func(row int)) error {
	learned := map[string]bool{}
	for _, count := range survey.Groups.Counts {
		learned[count.Label] = learned[count.Label] || !held[count.Group]
	}
	if !slices.ContainsFunc(survey.Groups.Counts, func(count split.Count) bool { return held[count.Group] && learned[count.Label] }) {
		return split.ErrNoGroup
	}
	return survey.Pass(ctx, func(batch nets.Data, first int) error {
		rows, _ := a.classify(batch)
		for _, row := range rows {
			if batch.Groups != nil && held[batch.Groups[row]] && (batch.Labels == nil || learned[batch.Labels[row]]) {
				hold(first + row)
			}
		}
		return nil
	})
}

// eachClass gives the class of each of this rank's rows that can be learned from.
func eachClass(ctx context.Context, survey *stream.Survey, a answers, use func(row int, class int32)) error {
	return survey.Pass(ctx, func(batch nets.Data, first int) error {
		rows, classes := a.classify(batch)
		for _, row := range rows {
			use(first+row, classes[row])
		}
		return nil
	})
}

// holdOutAsInMemory holds out the rows that training in memory would. It needs a few words of memory for every row of every rank.
func holdOutAsInMemory(ctx context.Context, survey *stream.Survey, a answers, h holdOut, hold func(row int)) error {
	own := slices.Repeat([]int32{-1}, survey.Own().Rows)
	if err := eachClass(ctx, survey, a, func(row int, class int32) { own[row] = class }); err != nil {
		return err
	}
	classes, err := ranks.Concat(survey.Ranks, own)
	rows := slices.DeleteFunc(seeded.Sequence(len(classes)), func(row int) bool { return classes[row] < 0 })
	rows, held := h.atRandom(rows, classes)
	for _, row := range rows[len(rows)-held:] {
		if row >= survey.First && row < survey.First+len(own) {
			hold(row - survey.First)
		}
	}
	return err
}

// holdOutInTurn takes each of a class's rows with the chance wanted/left, which ends with just as many as are wanted.
// An area is the last of them instead. It skips none, since so many rows have only one fold.
func holdOutInTurn(ctx context.Context, survey *stream.Survey, a answers, h holdOut, hold func(row int)) error {
	wanted, left, draws := slices.Clone(h.take), slices.Clone(a.counts), make([]func() float64, len(h.take))
	for class := range draws {
		draws[class] = seeded.Uniform(h.seed, -1-class)
	}
	next := func(class int32) (held bool) {
		held = (draws[class]()+1)/2*float64(left[class]) < float64(wanted[class])
		if h.byArea {
			held = left[class] <= wanted[class]
		}
		if held {
			wanted[class]--
		}
		left[class]--
		return held
	}
	for _, earlier := range survey.Shares[:survey.Ranks.Rank()] {
		labels := earlier.DistinctLabels()
		for i, class := range labelset.Indices(a.classes, labels) {
			for k := 0; class >= 0 && k < earlier.Labels[labels[i]]; k++ {
				next(class)
			}
		}
		for k := 0; a.targets != nil && k < earlier.Labelled(); k++ {
			next(0)
		}
	}
	return eachClass(ctx, survey, a, func(row int, class int32) {
		if next(class) {
			hold(row)
		}
	})
}

// holdOutLast holds out the rows that training in memory would under an ordered split.
func holdOutLast(ctx context.Context, survey *stream.Survey, a answers, h holdOut, hold func(row int)) error {
	before, total, err := ranks.Place(survey.Ranks, survey.Own().Labelled())
	if err != nil {
		return err
	}
	// kept is the number of this rank's rows that come before the cut, and early counts each class's such rows on all ranks.
	kept := max(1, total-split.RoundedShare(h.share, total)) - before
	early, place := make([]float64, len(a.counts)), 0
	err = eachClass(ctx, survey, a, func(_ int, class int32) {
		if place < kept {
			early[class]++
		}
		place++
	})
	if err != nil {
		return err
	}
	if err := survey.Ranks.AllReduce(early); err != nil {
		return err
	}
	hasAny := false
	for class, count := range a.counts {
		hasAny = hasAny || early[class] > 0 && int(early[class]) < count
	}
	if !hasAny {
		return errNoneHeldOut
	}
	place = 0
	return eachClass(ctx, survey, a, func(row int, class int32) {
		if place >= kept && early[class] > 0 {
			hold(row)
		}
		place++
	})
}
