package columns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/message"
)

const (
	year  = `(1[6-9]|2[01])\d\d`
	month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`
	day   = `\d\d?(st|nd|rd|th|er|\.)?`
)

// dateOrTime does not match a range such as 10-19, nor the bare name of a month or a weekday.
var dateOrTime = LazyRegexp(`(?i)` + strings.Join([]string{
	`(^|\s)(` + year + `|\d\d?)[-/.] ?\d\d?[-/.] ?(` + year + `|\d\d)($|[\sT,.Z+])`, `^` + year + `[-/.] ?\d\d?[-/.] ?\d\b`,
	`^(` + year + `[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/]` + year + `)$`,
	`(^|[\sT])\d\d?:[0-5]\d`, `^\d\d?(\.\d\d)? ?[ap]\.?m\.?$`, `^\d\d?h[0-5]\d$`, `^` + year + `\d{4}[T_ -]\d{4}`,
	`^` + year + `[- ]?(Q[1-4]|W\d\d(-\d)?|M\d\d)$`, `^Q[1-4][-/ ]` + year + `$`, `\d ?[年년] ?\d|\d ?[月월] ?\d`,
	`\b` + month + `[-/ ]?` + day + `\b`, `(^|\s)` + day + `[-/ ]?` + month + `($|[-/ ,\d])`, `^(` + month + `[-/ ,]*` + year + `|` + year + `[-/ ]` + month + `.*)$`,
	`(^|\s)` + day + `[-/ ](de )?\pL{3,}\.?[-/ ](de )?` + year + `\b`, // a month in any language
}, "|"))

var (
	amount      = LazyRegexp(`^[-+(−]?(\p{Sc} ?[-−]?[\d., ']+|[A-Z]{1,2}\$ ?[\d., ']+|[\d., ']+(\p{Sc}|%|‰))\)?$`)
	measurement = LazyRegexp(`^[-+−]?\d+[.,]\d+ ?[\pL°][\pL/²³]*$`)
)

// LazyRegexp compiles a pattern when it is first needed, so that a program does not pay for it at its start.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// mostly reports whether over half of the values match.
func mostly(values []string, pattern *regexp.Regexp) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(values), pattern.MatchString)) < len(values)
}

// refuseAsCategories gives the reason why a column's texts are no categories, or nil. Only the limit holds for a declared column.
func (f *Features) refuseAsCategories(feature int, pastLimit, allRead bool) error {
	const fewValues = 8 // fewer may all differ by chance
	c, example := f.Coders[feature], f.Coders[feature].Example
	others := message.New("copy it to the results with %s, or leave it out with %s", message.Set("Options.IDs", example.Column), message.Set("Options.Ignore", example.Column))
	var cause error
	switch {
	case !c.declared && mostly(c.Values, dateOrTime()):
		cause = message.New("is a date or a time, and those are no categories; turn the column into numbers, such as the hour or the days since a start, %v", others)
	case !c.declared && (mostly(c.Values, amount()) || mostly(c.Values, measurement())):
		cause = message.New("is a number with a unit; save the column as plain numbers or, if they are categories, say %s", message.Set("Options.Categorical", example.Column))
	case !c.declared && (allRead || pastLimit) && len(c.Values) >= fewValues && 10*len(c.Values) > 9*c.Present:
		cause = message.New("is one of texts that nearly all differ, so they are no categories; %v", others)
	case pastLimit:
		cause = message.New("is one of over %d values, which is the limit for a categorical column; merge the rare ones, %v", limits.Categories, others)
	default:
		return nil
	}
	return filename.Wrap(example.Path, fmt.Errorf("%s, %s: %.40q %w", example.Place, f.Name(feature), example.Text, cause))
}
