package model

import (
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/message"
)

// ErrNoLabels is the error of a classifier that has nothing to learn from.
var ErrNoLabels = invalid.Errorf("the data has no labels")

// CheckClassCount is for a net that gives each class a probability.
func (c *Common) CheckClassCount() error {
	if len(c.Classes) > kernel.MaxClasses {
		return invalid.Errorf("%w", message.New("the labels have %d different values, and the limit is %d classes; are they a measurement or an identifier? A measurement is a target (%s)",
			len(c.Classes), kernel.MaxClasses, message.Name("Options.Targets")))
	}
	return nil
}
