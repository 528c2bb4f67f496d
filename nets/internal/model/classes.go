package model

import (
	"slices"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/message"
)

// AddClasses adds the classes among labels, and returns the new index of each old class.
func (c *Common) AddClasses(labels []string) (moved []int32, err error) {
	classes := labelset.Sort(c.Classes, labelset.Respell(c.Classes, labelset.Sort(labels)))
	if err := checkLabels(classes); err != nil {
		return nil, err
	}
	moved, c.Classes = labelset.Indices(classes, c.Classes), classes
	if len(classes) > 2 {
		c.Schema.Positive, c.Schema.Threshold = "", 0
	}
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

// ErrNoLabels is the error of a classifier that has nothing to learn from.
var ErrNoLabels = invalid.Errorf("the data has no labels")

// CheckClassCount is for a net that gives each class a probability.
func (c *Common) CheckClassCount() error {
	if len(c.Classes) > kernel.MaxClasses {
		return Refuse("the labels have %d different values, and the limit is %d classes; are they a measurement or an identifier? A measurement is a target (%s)",
			len(c.Classes), kernel.MaxClasses, message.Name("Options.Targets"))
	}
	return nil
}
