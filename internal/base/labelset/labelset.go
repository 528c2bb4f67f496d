// Package labelset puts labels in the order that indexes them.
package labelset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Sort returns the distinct labels that are not empty, in the order that
// indexes them: by value if all are numbers, and otherwise by their bytes.
func Sort(labelLists ...[]string) []string {
	values, numeric := map[string]float64{}, true
	for _, labels := range labelLists {
		for _, label := range labels {
			if _, seen := values[label]; !seen && label != "" {
				value, err := strconv.ParseFloat(label, 64)
				values[label], numeric = value, numeric && err == nil && !math.IsNaN(value)
			}
		}
	}
	sorted := slices.Sorted(maps.Keys(values))
	if numeric {
		slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
	}
	return sorted
}

// Indices gives each label's index among classes, or −1. An alias counts as its class.
func Indices(classes, labels []string) []int32 {
	indices := Places(classes, labels)
	for i, index := range indices {
		if index < 0 && labels[i] != "" {
			return Places(classes, Respell(classes, labels))
		}
	}
	return indices
}

// Places is [Indices] without aliases.
func Places(classes, labels []string) []int32 {
	position := make(map[string]int32, len(classes))
	for i, class := range classes {
		position[class] = int32(i) + 1
	}
	indices := make([]int32, len(labels))
	for i, label := range labels {
		indices[i] = position[label] - 1
	}
	return indices
}

// Labelled lists the rows that have a label.
func Labelled(labels []string) (rows []int) {
	rows = slices.Grow(rows, CountLabelled(labels))
	for row, label := range labels {
		if label != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// CountLabelled is the length of [Labelled]'s result.
func CountLabelled(labels []string) (count int) {
	for _, label := range labels {
		if label != "" {
			count++
		}
	}
	return count
}
