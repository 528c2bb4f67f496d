package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// names finds columns by name: as spelled, or else whatever their case and spacing.
type names struct {
	all           []string
	exact, folded map[string][]int
}

func fold(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), " ")
}

func newNames(all []string) names {
	n := names{all, map[string][]int{}, map[string][]int{}}
	for i, name := range all {
		if name != "" {
			n.exact[name], n.folded[fold(name)] = append(n.exact[name], i), append(n.folded[fold(name)], i)
		}
	}
	return n
}

func (n names) matches(name string) []int {
	if found := n.exact[name]; found != nil {
		return found
	}
	return n.folded[fold(name)]
}

// find returns the one column with a name.
func (n names) find(name string) (int, error) {
	switch found := n.matches(name); len(found) {
	case 0:
		if len(n.exact) == 0 {
			return 0, fmt.Errorf("there is no column %q: the columns have no names, so give a number from 1 to %d", name, len(n.all))
		}
		return 0, fmt.Errorf("there is no column %q; it has %s", name, list(n.all))
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("columns %d and %d are both named %q; rename one, or leave it out with --ignore %[2]d", found[0]+1, found[1]+1, name)
	}
}

// findOrNumber also takes a column's number, from 1, where no column has that name.
func (n names) findOrNumber(name string) (int, error) {
	if number, err := strconv.Atoi(name); err == nil && n.matches(name) == nil && number >= 1 && number <= len(n.all) {
		return number - 1, nil
	}
	return n.find(name)
}

func list(names []string) string {
	const most = 12
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(names) > most {
		return fmt.Sprintf("%.40q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%.40q", names)
}

// featureName is for a message.
func (r *Reader) featureName(feature int) string {
	switch {
	case r.schema.Columns != nil:
		return fmt.Sprintf("column %.60q", r.schema.Columns[feature])
	case r.schema.Pattern == nets.Pixel && r.schema.Bands != nil:
		return fmt.Sprint("band ", r.schema.Bands[feature])
	case r.schema.Pattern == nets.Pixel:
		return fmt.Sprint("band ", feature+1)
	case r.schema.Layout != "" && r.options.Model == nil:
		return fmt.Sprint("column ", r.featureFlag(feature))
	}
	return fmt.Sprint("feature ", feature+1)
}

// featureFlag is what --ignore takes for a feature of a training table.
func (r *Reader) featureFlag(feature int) string {
	column := -1
	for range feature + 1 {
		column += 1 + strings.IndexByte(r.schema.Layout[column+1:], 'f')
	}
	if r.schema.Columns == nil {
		return table.FlagValue("", column)
	}
	return table.FlagValue(r.schema.Columns[feature], column)
}
