package mlp

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/split"
)

// holdOut says which rows a run is judged on. The zero value holds out none.
type holdOut struct {
	share float64
	seed  uint64
	// Of each class's rows in a random order, skip are passed over and the next take are held out.
	skip, take []int
	// structured asks for whole groups or the last rows instead. Each fold draws its groups anew.
	structured bool
	fold       int
	// byArea keeps the rows in their order, since a run of pixels is an area.
	byArea bool
}

// errNoneHeldOut is for an ordered split whose last rows are all of classes that no earlier row has.
var errNoneHeldOut = invalid.Errorf("no row can be held out for validation, since the last rows are the only ones of their classes")

// groupCount is 0 for rows without groups.
func groupCount(in model.Input) int {
	if streamed, is := in.Rows.(*model.Streamed); is {
		return streamed.Groups.Groups()
	}
	return len(labelset.Sort(in.Data.Groups))
}

func isStructured(in model.Input) bool {
	return in.Data.Split == nets.OrderedSplit || groupCount(in) > 0
}

// validation holds out a share of each class, but never all of it.
func (a answers) validation(in model.Input, share float64, seed uint64) (holdOut, error) {
	if share == 0 {
		return holdOut{}, nil
	}
	if err := split.Check(*in.Data); err != nil {
		return holdOut{}, err
	}
	h := holdOut{share: share, seed: seed, skip: make([]int, len(a.counts)), structured: isStructured(in), byArea: split.ByArea(*in.Data)}
	for class, count := range a.counts {
		h.take = append(h.take, max(0, min(count-1, int(math.Round(share*float64(count))))))
		if h.byArea {
			h.skip[class] = count - h.take[class]
		}
	}
	switch {
	case h.structured || slices.Max(h.take) > 0:
		return h, nil
	case a.targets != nil:
		return h, invalid.Errorf("%d rows are too few to hold any out for validation; raise the fraction, or leave it at 0", a.counts[0])
	}
	return h, invalid.Errorf("no class has rows enough to hold any out for validation; raise the fraction, or leave it at 0")
}

// divisible counts the rows that a fold may hold out, which are all but those that are alone in their class.
func (a answers) divisible() (rows int) {
	for _, count := range a.counts {
		if count > 1 {
			rows += count
		}
	}
	return rows
}

// fold holds out one of maxFolds parts. The divisible rows are dealt to the parts in turn, class after class,
// so that each part has its share of every class, and small classes do not all fall into the first.
func (a answers) fold(fold int, seed uint64, structured bool) holdOut {
	h := holdOut{share: 1.0 / maxFolds, seed: seed, skip: make([]int, len(a.counts)), take: make([]int, len(a.counts)), structured: structured, fold: fold}
	dealt := 0
	for class, count := range a.counts {
		if count < 2 {
			continue
		}
		for part := range fold + 1 {
			h.skip[class] += h.take[class]
			h.take[class] = (dealt+count+maxFolds-1-part)/maxFolds - (dealt+maxFolds-1-part)/maxFolds
		}
		dealt += count
	}
	return h
}

// arrange moves the held-out rows to the end, and counts them.
func (h holdOut) arrange(data *nets.Data, rows []int, classes []int32) (arranged []int, held int, _ error) {
	if numbers := data.RowNumbers; h.byArea && !h.structured && numbers != nil { // a sample has shuffled the pixels
		rows = slices.SortedFunc(slices.Values(rows), func(a, b int) int { return numbers[a] - numbers[b] })
	}
	if !h.structured {
		arranged, held = h.atRandom(rows, classes)
		return arranged, held, nil
	}
	kept, out, err := split.HoldOut(*data, rows, h.share, h.seed+uint64(h.fold))
	if err != nil {
		return nil, 0, err
	}
	// A class that is only held out cannot be learned, and its rising loss would stop every net at once. Its rows stay in training.
	learned := make([]bool, len(h.take))
	for _, row := range kept {
		learned[classes[row]] = true
	}
	var judged []int
	for _, row := range out {
		if learned[classes[row]] {
			judged = append(judged, row)
		} else {
			kept = append(kept, row)
		}
	}
	if judged == nil {
		return nil, 0, errNoneHeldOut
	}
	slices.Sort(kept)
	return append(kept, judged...), len(judged), nil
}

func (h holdOut) atRandom(rows []int, classes []int32) (arranged []int, held int) {
	if h.share == 0 {
		return rows, 0
	}
	seen, shuffled := make([]int, len(h.take)), slices.Clone(rows)
	if !h.byArea {
		seeded.Shuffle(shuffled, h.seed, -1)
	}
	var kept, out []int
	for _, row := range shuffled {
		class := classes[row]
		place := seen[class] - h.skip[class]
		seen[class]++
		if place >= 0 && place < h.take[class] {
			out = append(out, row)
		} else {
			kept = append(kept, row)
		}
	}
	slices.Sort(kept)
	return append(kept, out...), len(out)
}
