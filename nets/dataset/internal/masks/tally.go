package masks

import (
	"maps"
	"slices"
)

// Tally counts what the masks have labelled so far. Ranks add theirs together.
type Tally struct {
	// Labelled counts the pixels with data that have each class, or each target. Pixels counts those without one too, as far as they were read.
	Labelled map[string]int
	Pixels   int
	// Groups has the labelled pixels of each polygon or patch, if groups were asked for. Those of a mask that gives none have no name.
	Groups map[string]GroupSize
	// Missed has a sentence for each input that the polygons all lie outside.
	Missed []string
	// Contested counts the pixels under polygons of different classes.
	Contested int
	// Fates says, for each file of polygons, what has become of each feature.
	Fates map[string][]Fate
}

// GroupSize is a group's class, and the number of its pixels.
type GroupSize struct {
	Label  string
	Pixels int
}

// Fate is how far a feature has got, in the input where it got furthest.
type Fate uint8

const (
	outside Fate = iota
	withoutPixel
	onNoData
	used
)

// NewTally returns the tally of masks that have labelled nothing yet.
func NewTally() Tally {
	return Tally{Labelled: map[string]int{}, Groups: map[string]GroupSize{}, Fates: map[string][]Fate{}}
}

// Add adds another rank's tally.
func (t *Tally) Add(more Tally) {
	for class, count := range more.Labelled {
		t.Labelled[class] += count
	}
	for name, size := range more.Groups {
		t.addToGroup(name, size)
	}
	for path, fates := range more.Fates {
		own := t.fatesOf(path, len(fates))
		for i, fate := range fates {
			own[i] = max(own[i], fate)
		}
	}
	known := t.Missed // ranks that share one input's rows all report it
	t.Missed = append(t.Missed, slices.DeleteFunc(more.Missed, func(miss string) bool { return slices.Contains(known, miss) })...)
	t.Pixels, t.Contested = t.Pixels+more.Pixels, t.Contested+more.Contested
}

func (t *Tally) addToGroup(name string, more GroupSize) {
	t.Groups[name] = GroupSize{more.Label, t.Groups[name].Pixels + more.Pixels}
}

// fatesOf makes room for a file's features.
func (t *Tally) fatesOf(path string, features int) []Fate {
	t.Fates[path] = append(t.Fates[path], make([]Fate, max(0, features-len(t.Fates[path])))...)
	return t.Fates[path]
}

// LeftOut is as dataset.LeftOut describes it.
type LeftOut struct {
	Outside, NoData, NoPixel, Of int
}

// LeftOut adds up all the files of polygons. It is nil if there are none.
func (t *Tally) LeftOut() *LeftOut {
	if len(t.Fates) == 0 {
		return nil
	}
	return new(countFates(slices.Concat(slices.Collect(maps.Values(t.Fates))...)))
}

func countFates(fates []Fate) LeftOut {
	var counts [used + 1]int
	for _, fate := range fates {
		counts[fate]++
	}
	return LeftOut{Outside: counts[outside], NoData: counts[onNoData], NoPixel: counts[withoutPixel], Of: len(fates)}
}

// CanHoldOutGroups reports whether every label belongs to a group, and the groups are enough to judge a model by. If not, pixels are held out by area.
// Polygons are enough if some class has two. Patches are chance outlines, so they must fill five folds, and some class must have a tenth of its pixels outside its largest.
func (m *Masks) CanHoldOutGroups() bool {
	const leastPatches, largestShare = 5, 0.9
	total, largest := map[string]int{}, map[string]int{}
	for _, size := range m.Groups {
		total[size.Label], largest[size.Label] = total[size.Label]+size.Pixels, max(largest[size.Label], size.Pixels)
	}
	if _, ungrouped := m.Groups[""]; ungrouped || m.open.kind == polygonKind {
		return !ungrouped && len(m.Groups) > len(total)
	}
	for label, pixels := range total {
		if float64(largest[label]) <= largestShare*float64(pixels) {
			return len(m.Groups) >= leastPatches
		}
	}
	return false
}
