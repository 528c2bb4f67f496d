package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
)

const (
	year  = `(1[6-9]|2[01])\d\d`
	month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`
	day   = `\d\d?(st|nd|rd|th|er|\.)?`
)

// dateOrTime does not match a range such as 10-19, nor the bare name of a month or a weekday.
var dateOrTime = lazyRegexp(`(?i)` + strings.Join([]string{
	`(^|\s)(` + year + `|\d\d?)[-/.] ?\d\d?[-/.] ?(` + year + `|\d\d)($|[\sT,.Z+])`, `^` + year + `[-/.] ?\d\d?[-/.] ?\d\b`,
	`^(` + year + `[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/]` + year + `)$`,
	`(^|[\sT])\d\d?:[0-5]\d`, `^\d\d?(\.\d\d)? ?[ap]\.?m\.?$`, `^\d\d?h[0-5]\d$`, `^` + year + `\d{4}[T_ -]\d{4}`,
	`^` + year + `[- ]?(Q[1-4]|W\d\d(-\d)?|M\d\d)$`, `^Q[1-4][-/ ]` + year + `$`, `\d ?[年년] ?\d|\d ?[月월] ?\d`,
	`\b` + month + `[-/ ]?` + day + `\b`, `(^|\s)` + day + `[-/ ]?` + month + `($|[-/ ,\d])`, `^(` + month + `[-/ ,]*` + year + `|` + year + `[-/ ]` + month + `.*)$`,
	`(^|\s)` + day + `[-/ ](de )?\pL{3,}\.?[-/ ](de )?` + year + `\b`, // a month in any language
}, "|"))

var (
	amount      = lazyRegexp(`^[-+(−]?(\p{Sc} ?[-−]?[\d., ']+|[A-Z]{1,2}\$ ?[\d., ']+|[\d., ']+(\p{Sc}|%|‰))\)?$`)
	measurement = lazyRegexp(`^[-+−]?\d+[.,]\d+ ?[\pL°][\pL/²³]*$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func mostly(values []string, pattern *regexp.Regexp) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(values), pattern.MatchString)) < len(values)
}

// refuseAsCategories gives the reason why a column's texts are no categories, or nil. A declared column only has the limit.
func (r *Reader) refuseAsCategories(feature int, pastLimit, allRead bool) error {
	const fewValues = 8 // that may all differ by chance
	c, cause := r.coders[feature], ""
	others := fmt.Sprintf("copy it to the results with --id %s, or leave it out with --ignore %[1]s", c.flag)
	switch {
	case !c.declared && mostly(c.values, dateOrTime()):
		cause = "is a date or a time, and those are no categories; turn the column into numbers, such as the hour or the days since a start, " + others
	case !c.declared && (mostly(c.values, amount()) || mostly(c.values, measurement())):
		cause = fmt.Sprintf("is a number with a unit; save the column as plain numbers or, if they are categories, say --categorical %s", c.flag)
	case !c.declared && (allRead || pastLimit) && len(c.values) >= fewValues && 10*len(c.values) > 9*c.present:
		cause = "is one of texts that nearly all differ, so they are no categories; " + others
	case pastLimit:
		cause = fmt.Sprintf("is one of over %d values, which is the limit for a categorical column; merge the rare ones, %s", limits.Categories, others)
	default:
		return nil
	}
	return filename.Wrap(c.first.path, fmt.Errorf("%s, %s: %.40q %s", c.first.place, r.featureName(feature), c.first.cell, cause))
}
