package split

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// Folds deals rows out for cross-validation.
type Folds struct {
	// Of has each row's fold. Under an ordered split, the earliest rows have −1: they are only learned from.
	Of      []int
	ordered bool
}

// Deal makes a number of folds. Each has whole groups if the data has any, and otherwise its share of each class.
// Under [nets.OrderedSplit] they are those of scikit-learn's TimeSeriesSplit.
func Deal(data nets.Data, count int, seed uint64) (Folds, error) {
	folds := Folds{Of: make([]int, data.Rows), ordered: data.Split == nets.OrderedSplit}
	all := seeded.Sequence(data.Rows)
	switch {
	case count < 2 || count > data.Rows:
		return folds, invalid.Errorf("%d folds: want from 2 to the number of rows, which is %d", count, data.Rows)
	case folds.ordered:
		return folds, folds.dealInOrder(inTimeOrder(data, all), count)
	case data.Groups != nil:
		return folds, folds.dealGroups(data, censusOf(data, all).groups(), count)
	}
	dealt := 0
	for _, class := range byClass(data, all, seed, foldStream) {
		turns := make([]int, len(class))
		for i := range turns {
			turns[i], dealt = dealt%count, dealt+1
		}
		if ByArea(data) {
			slices.Sort(turns)
		}
		for i, row := range class {
			folds.Of[row] = turns[i]
		}
	}
	return folds, nil
}

// Rows lists the rows that a model learns from, and those that then judge it.
func (f Folds) Rows(fold int) (training, heldOut []int) {
	rows := slices.DeleteFunc(seeded.Sequence(len(f.Of)), func(row int) bool { return f.ordered && f.Of[row] > fold })
	return partition(rows, func(row int) bool { return f.Of[row] == fold })
}

// dealInOrder cuts the rows, or the groups, into one part more than there are folds. The first part takes what is left over.
func (f Folds) dealInOrder(t timeline, count int) error {
	units, unit := len(t.rows), "rows"
	if t.grouped {
		units, unit = len(t.borders)+1, "groups"
	}
	size := units / (count + 1)
	if size == 0 {
		return invalid.Errorf("%d ordered folds need %d %s, and there are %d", count, count+1, unit, units)
	}
	end := len(t.rows)
	for fold := count - 1; fold >= -1; fold-- {
		start := units - (count-fold)*size
		if fold < 0 {
			start = 0
		} else if t.grouped {
			start = t.borders[start-1]
		}
		for _, row := range t.rows[start:end] {
			f.Of[row] = fold
		}
		end = start
	}
	return nil
}

// dealGroups puts the largest group that is left in the smallest fold so far, as scikit-learn's GroupKFold does. Groups of
// pixels are polygons or patches, each of one class, so they are dealt class by class.
func (f Folds) dealGroups(data nets.Data, groups []group, count int) error {
	if len(groups) < count {
		return invalid.Errorf("%d folds need as many %s, and there are %d", count, wordForGroups(data), len(groups))
	}
	rank := map[string]int{} // of a name among all the names, which decides between groups of one size
	for i, name := range labelset.Sort(data.Groups) {
		rank[name] = i + 1
	}
	slices.SortFunc(groups, func(a, b group) int { return cmp.Or(b.rows-a.rows, rank[b.name]-rank[a.name]) })
	classes := [][]group{groups}
	if isPixels(data) {
		classes = groupsByClass(groups)
	}
	totals, folds, foldOf := make([]int, count), seeded.Sequence(count), map[string]int{}
	for _, class := range classes {
		ofClass := make([]int, count)
		for _, g := range class {
			fold := slices.MinFunc(folds, func(a, b int) int { return cmp.Or(ofClass[a]-ofClass[b], totals[a]-totals[b]) })
			ofClass[fold], totals[fold], foldOf[g.name] = ofClass[fold]+g.rows, totals[fold]+g.rows, fold
		}
	}
	for row, name := range data.Groups {
		f.Of[row] = foldOf[name]
	}
	return nil
}
