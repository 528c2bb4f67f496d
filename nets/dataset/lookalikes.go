package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/vkann/vkann/internal/base/labelset"
)

// lookAlikes points out a label that is probably another one mistyped: the same letters
// encoded in another way, a rare variant in case, or one fraction in two spellings. They stay apart all the same.
func lookAlikes(labels []string) []string {
	const rare = 5
	counts, byFold := map[string]int{}, map[string]string{}
	for _, label := range labels {
		counts[label]++
	}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		value, _ := labelset.Value(label)
		key := cmp.Or(value, fold(label))
		other, seen := byFold[key]
		m, n := counts[other], counts[label]
		if seen && (value != "" || norm.NFC.String(label) == norm.NFC.String(other) || rare*min(m, n) <= max(m, n)) {
			return []string{fmt.Sprintf("the labels %+.40q and %+.40q look alike, and are separate classes", other, label)}
		}
		byFold[key] = label
	}
	return nil
}
