package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/invalid"
	"github.com/vkann/vkann/nets"
)

// SortClasses returns the distinct labels that are not empty, in the order that
// indexes them: by value if all are numbers, and otherwise by their bytes.
func SortClasses(labelLists ...[]string) []string {
	values, numeric := map[string]float64{}, true
	for _, labels := range labelLists {
		for _, label := range labels {
			if _, seen := values[label]; !seen && label != "" {
				value, err := strconv.ParseFloat(label, 64)
				values[label], numeric = value, numeric && err == nil && !math.IsNaN(value)
			}
		}
	}
	classes := slices.Sorted(maps.Keys(values))
	if numeric {
		slices.SortStableFunc(classes, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
	}
	return classes
}

// ClassIndices gives each label's index among classes, or −1.
func ClassIndices(classes, labels []string) []int32 {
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

// AddClasses adds the classes among labels, and returns the new index of each old class.
func (c *Common) AddClasses(labels []string) (moved []int32, err error) {
	classes := SortClasses(c.Classes, labels)
	if i := slices.IndexFunc(classes, func(class string) bool { return !utf8.ValidString(class) }); i >= 0 {
		return nil, invalid.Errorf("label %q is not UTF-8", classes[i])
	}
	moved, c.Classes = ClassIndices(classes, c.Classes), classes
	return moved, nil
}

// Label names entry i of a list of class indices. It is empty for no class, or no such entry.
func (c *Common) Label(indices []int32, i int) string {
	if i < 0 || i >= len(indices) || indices[i] < 0 {
		return ""
	}
	return c.Classes[indices[i]]
}

// Areas measures each class of labelled pixels. It is nil for other data.
func Areas(data nets.Data) map[string]nets.Area {
	if data.Labels == nil || data.Schema.Pattern != nets.Pixel && data.Schema.Pattern != nets.Window {
		return nil
	}
	areas := map[string]nets.Area{}
	for start, end := 0, 1; end <= len(data.Labels); end++ {
		if label := data.Labels[start]; end == len(data.Labels) || data.Labels[end] != label {
			areas[label], start = nets.Area{Pixels: areas[label].Pixels + end - start, Runs: areas[label].Runs + 1}, end
		}
	}
	delete(areas, "")
	return areas
}
