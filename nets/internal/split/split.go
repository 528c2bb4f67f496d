// Package split chooses the rows that are held out of training: for a test, for an MLP's validation, or fold by fold.
// It follows the data's Groups and Split, so that no model is judged on near copies of the rows that it learned.
package split

import (
	"cmp"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// The streams of random numbers that one seed gives.
const foldStream, holdOutStream = -3, -4

// ErrNoGroup means that the data has groups, and none to spare.
var ErrNoGroup = invalid.Errorf("no group can be held out, since that would leave a class, or the model, without rows to learn from")

// HoldOut parts some of data's rows, which are in rising order, and gives both parts in that order. It holds out whole groups if
// the data has any, the last rows under [nets.OrderedSplit], and otherwise each class's share. Each part gets a row or more.
func HoldOut(data nets.Data, rows []int, share float64, seed uint64) (kept, heldOut []int, err error) {
	if !(share > 0 && share < 1) {
		return nil, nil, invalid.Errorf("a share of %g cannot be held out: want one between 0 and 1", share)
	}
	var chosen []int
	switch {
	case data.Split == nets.OrderedSplit:
		all := inTimeOrder(data, rows)
		chosen = all.rows[all.nearestBorder(len(rows)-RoundedShare(share, len(rows))):]
	case data.Groups != nil:
		held := censusOf(data, rows).HoldOut(share, seed)
		_, chosen = partition(rows, func(row int) bool { return held[data.Groups[row]] })
	default:
		chosen = holdOutRows(data, rows, share, seed)
	}
	switch {
	case len(chosen) > 0 && len(chosen) < len(rows):
	case data.Groups != nil:
		return nil, nil, ErrNoGroup
	default:
		return nil, nil, invalid.Errorf("none of the %d rows can be held out, since that would leave a class, or the model, without rows to learn from", len(rows))
	}
	isHeld := make([]bool, data.Rows)
	for _, row := range chosen {
		isHeld[row] = true
	}
	kept, heldOut = partition(rows, func(row int) bool { return isHeld[row] })
	return kept, heldOut, nil
}

// Describe says how the data's rows are held out, to follow those words in a sentence.
func Describe(data nets.Data) string {
	groups := "whole " + wordForGroups(data)
	switch {
	case data.Split == nets.OrderedSplit && data.Groups != nil:
		return "from the end, as " + groups
	case data.Split == nets.OrderedSplit:
		return "from the end"
	case data.Groups != nil:
		return "as " + groups
	case ByArea(data):
		return "by area"
	}
	return "at random"
}

func wordForGroups(data nets.Data) string {
	if isPixels(data) {
		return "polygons or patches"
	}
	return "groups"
}

// RoundedShare is how many rows an ordered split holds out, which is at least 1.
func RoundedShare(share float64, rows int) int { return max(1, int(math.Round(share*float64(rows)))) }

func partition(rows []int, isHeld func(row int) bool) (kept, heldOut []int) {
	for _, row := range rows {
		if isHeld(row) {
			heldOut = append(heldOut, row)
		} else {
			kept = append(kept, row)
		}
	}
	return kept, heldOut
}

// holdOutRows takes the last rows of each class, and leaves it at least one. It rounds the running total, so that the
// roundings of many small classes do not add up.
func holdOutRows(data nets.Data, rows []int, share float64, seed uint64) (chosen []int) {
	seen := 0
	for _, class := range byClass(data, rows, seed, holdOutStream) {
		seen += len(class)
		wanted := int(math.Round(share * float64(seen)))
		if seen == len(rows) {
			wanted = max(1, wanted)
		}
		count := max(0, min(wanted-len(chosen), len(class)-1))
		chosen = append(chosen, class[len(class)-count:]...)
	}
	return chosen
}

// byClass lists each class's rows in a random order. Pixels stay in their order, so that a run of them is an area.
func byClass(data nets.Data, rows []int, seed uint64, stream int) [][]int {
	rows = slices.Clone(rows)
	if !ByArea(data) {
		seeded.Shuffle(rows, seed, stream)
	}
	classes, count := classesOf(data)
	lists := make([][]int, count)
	for _, row := range rows {
		lists[classes[row]] = append(lists[classes[row]], row)
	}
	return slices.DeleteFunc(lists, func(rows []int) bool { return rows == nil })
}

// ByArea reports whether the rows are pixels that are to be held out in runs. Neighbouring pixels are alike, and would flatter
// every model if they were dealt at random.
func ByArea(data nets.Data) bool { return isPixels(data) && data.Split != nets.RandomSplit }

func isPixels(data nets.Data) bool {
	return data.Schema.Pattern == nets.Pixel || data.Schema.Pattern == nets.Window
}

// classesOf numbers each row's class from 1. A row without a label has 0.
func classesOf(data nets.Data) (classes []int32, count int) {
	if data.Labels == nil {
		return make([]int32, data.Rows), 1
	}
	names := labelset.Sort(data.Labels)
	classes = labelset.Indices(names, data.Labels)
	for row := range classes {
		classes[row]++
	}
	return classes, len(names) + 1
}

// timeline is rows in the order of time. Each group's rows stand together, at the place of its first.
type timeline struct {
	rows []int
	// borders lists the places at which one group ends and another begins. Without groups it is nil, and the rows can be cut anywhere.
	borders []int
	grouped bool
}

// inTimeOrder goes by the rows' places in their input, which a sample or a shuffle leaves in RowNumbers.
func inTimeOrder(data nets.Data, rows []int) timeline {
	if numbers := data.RowNumbers; numbers != nil {
		rows = slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	if data.Groups == nil {
		return timeline{rows: rows}
	}
	groups, places := censusOf(data, rows).groups(), map[string]int{}
	for i, g := range groups {
		places[g.name] = i
	}
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return places[data.Groups[a]] - places[data.Groups[b]] })
	return timeline{rows: rows, borders: bordersOf(groups), grouped: true}
}

// nearestBorder gives the nearest place that has rows on both sides and cuts no group, or 0 if there is none.
func (t timeline) nearestBorder(place int) int {
	if !t.grouped {
		return min(max(1, place), max(0, len(t.rows)-1))
	}
	if t.borders == nil {
		return 0
	}
	return slices.MinFunc(t.borders, func(a, b int) int { return cmp.Compare(max(a-place, place-a), max(b-place, place-b)) })
}
