package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vkann/vkann/internal/base/labelset"
)

// What a terminal, HTML, Markdown or a sentence leaves around a word.
var decoration = regexp.MustCompile(`\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|\*\*|[.,;:!]+$`)

func undecorated(word string) string {
	return fold(decoration.ReplaceAllString(norm.NFKC.String(word), ""))
}

func countLabels(labels []string) map[string]int {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	delete(counts, "")
	return counts
}

// lookAlikes points out a label that is probably another one mistyped: the same letters encoded in another way, a rare
// variant in case or decoration, or one fraction in two spellings. They stay apart all the same.
func lookAlikes(counts map[string]int) []string {
	const rare = 5
	byKey := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		value, _ := labelset.Value(label)
		key := cmp.Or(value, undecorated(label), label)
		other, seen := byKey[key]
		m, n := counts[other], counts[label]
		slip := rare*min(m, n) <= max(m, n) || min(m, n) == 1 && utf8.RuneCountInString(label) > 1 // a and A may be an alphabet's
		if seen && (slip || value != "" || norm.NFKC.String(label) == norm.NFKC.String(other)) {
			return []string{fmt.Sprintf("the labels %+.40q and %+.40q look alike, and are separate classes; if they are one, spell them alike", other, label)}
		}
		byKey[key] = label
	}
	return nil
}
