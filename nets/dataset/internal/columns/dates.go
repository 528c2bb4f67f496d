package columns

import (
	"regexp"
	"slices"
	"strings"
	"sync"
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

// LazyRegexp compiles a pattern when it is first needed, so that a program does not pay for it at its start.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// AreDates reports whether over half of the values are dates or times.
func AreDates(values []string) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(values), dateOrTime().MatchString)) < len(values)
}
