package model

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
)

// checkColumns checks that the table's columns, as a schema describes them, give the model's number of features.
func checkColumns(s nets.Schema, features int) error {
	texts, next, numeric := slices.Concat(s.Columns, s.IDs, s.Targets, []string{s.Label}), 0, features
	for _, c := range s.Categorical {
		if c.First < next || c.First > features-c.Len() || s.Pattern != nets.TableRow || c.Categories == nil || len(labelset.Sort(c.Categories)) != c.Len() {
			return invalid.Errorf("categorical column %.40q: want distinct values, and features of its own after those of the one before", c.Name)
		}
		texts, next, numeric = append(append(texts, c.Name), c.Categories...), c.First+c.Len(), numeric-c.Len()
	}
	count := func(role string) int { return strings.Count(s.Layout, role) }
	switch {
	case s.Columns != nil && len(s.Columns) != features:
		return invalid.Errorf("%d column names for %d features", len(s.Columns), features)
	case !utf8.ValidString(strings.Join(texts, " ")):
		return invalid.Errorf("a column's name or value is not UTF-8")
	case s.Layout != "" && (count("f") != numeric || count("c") != len(s.Categorical) || count("i") != len(s.IDs) || count("l") > 1 ||
		count("t") != 0 && count("t") != len(s.Targets) || strings.Trim(s.Layout, "fcilt-") != ""):
		return invalid.Errorf("layout %.40q does not describe %d features", s.Layout, features)
	}
	return nil
}
