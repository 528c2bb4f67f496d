package transform

import (
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
)

// Rule gives a transform to a column. A rule with a column wins over one without, and otherwise the later of two wins.
type Rule struct {
	// Column is a numeric feature or a target, by its name, or by its number from 1 among the table's columns or the raster's bands.
	// If it is empty, the rule is for every numeric feature, and for no target.
	Column    string
	Transform Transform
}

// ParseRule reads [COLUMN=]TRANSFORM, such as log or CD4=asinh:5. The column's name may contain "=".
func ParseRule(text string) (r Rule, err error) {
	last := strings.LastIndexByte(text, '=')
	if last == 0 {
		return r, invalid.Errorf("want a column's name before the =")
	}
	r.Column = text[:max(0, last)]
	r.Transform, err = Parse(text[last+1:])
	return r, err
}

// String gives the text that [ParseRule] reads.
func (r Rule) String() string {
	if r.Column == "" {
		return r.Transform.String()
	}
	return r.Column + "=" + r.Transform.String()
}
