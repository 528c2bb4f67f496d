package columns

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Names finds columns by name: as spelled, or else whatever their case and spacing, or else by an alias.
type Names struct {
	all, titles            []string // the latter with any markers, for messages
	exact, folded, aliases map[string][]int
}

// NewNames takes the name of each column, which is empty if it has none.
func NewNames(all []string) Names {
	n := Names{all: all, titles: all, exact: map[string][]int{}, folded: map[string][]int{}}
	for i, name := range all {
		if name != "" {
			n.exact[name], n.folded[category.Fold(name)] = append(n.exact[name], i), append(n.folded[category.Fold(name)], i)
		}
	}
	return n
}

// withAliases adds those of the columns that have a name.
func (n Names) withAliases(columns []table.Column) Names {
	n.aliases, n.titles = map[string][]int{}, slices.Clone(n.all)
	for i, column := range columns {
		if n.all[i] != "" && column.Aliases != nil {
			n.titles[i] += " (" + column.Marker() + ")"
		}
		for _, alias := range column.Aliases {
			if n.all[i] != "" {
				n.aliases[category.Fold(alias)] = append(n.aliases[category.Fold(alias)], i)
			}
		}
	}
	return n
}

// Matches lists the columns that have a name.
func (n Names) Matches(name string) []int {
	if found := n.exact[name]; found != nil {
		return found
	}
	if found := n.folded[category.Fold(name)]; found != nil {
		return found
	}
	return n.aliases[category.Fold(name)]
}

// find returns the one column with a name.
func (n Names) find(name string) (int, error) {
	switch found := n.Matches(name); len(found) {
	case 0:
		if len(n.exact) == 0 {
			return 0, fmt.Errorf("there is no column %q: the columns have no names, so give a number from 1 to %d", name, len(n.all))
		}
		return 0, fmt.Errorf("there is no column %q; it has %s", name, List(n.titles))
	case 1:
		return found[0], nil
	default:
		if a, b := n.all[found[0]], n.all[found[1]]; category.Fold(a) != category.Fold(b) {
			return 0, fmt.Errorf("%.40q is the marker of both %.40q and %.40q; name the channel", name, a, b)
		}
		return 0, n.twins(found[0], found[1])
	}
}

func (n Names) twins(first, later int) *message.Message {
	return message.New("columns %d and %d are both named %q; rename one, or leave it out with %s", first+1, later+1, n.all[first], table.Ref{Index: later}.Option("Ignore"))
}

func (n Names) has(name string) bool { return n.Matches(name) != nil }

func (n Names) lacks(name string) bool { return !n.has(name) }

// findOrNumber also takes a column's number, from 1, where no column has that name.
func (n Names) findOrNumber(name string) (int, error) {
	if number, err := strconv.Atoi(name); err == nil && !n.has(name) && number >= 1 && number <= len(n.all) {
		return number - 1, nil
	}
	return n.find(name)
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const most = 12
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(names) > most {
		return fmt.Sprintf("%.40q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%.40q", names)
}
