package model

import (
	"slices"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
)

// AddClasses adds the classes among labels, and returns the new index of each old class.
func (c *Common) AddClasses(labels []string) (moved []int32, err error) {
	classes := labelset.Sort(c.Classes, labelset.Respell(c.Classes, labelset.Sort(labels)))
	if err := checkLabels(classes); err != nil {
		return nil, err
	}
	moved, c.Classes = labelset.Indices(classes, c.Classes), classes
	return moved, nil
}

func checkLabels(labels []string) error {
	if i := slices.IndexFunc(labels, func(label string) bool { return !utf8.ValidString(label) }); i >= 0 {
		return invalid.Errorf("label %q is not UTF-8", labels[i])
	}
	return nil
}

// Label names entry i of a list of class indices. It is empty for no class, or no such entry.
func (c *Common) Label(indices []int32, i int) string {
	if i < 0 || i >= len(indices) || indices[i] < 0 {
		return ""
	}
	return c.Classes[indices[i]]
}
