// Package category says when two cells are one value of a categorical column.
package category

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vkann/vkann/internal/base/labelset"
)

// Spell gives a cell as a model keeps it: with single spaces, true and false in lower case,
// and a whole number without the decimals that pandas gives it in a column with gaps.
func Spell(cell string) string {
	cell = strings.Join(strings.Fields(norm.NFC.String(cell)), " ")
	if strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
		return strings.ToLower(cell)
	}
	if strings.Contains(cell, ".") {
		if value, whole := labelset.Value(cell); whole {
			return value
		}
	}
	return cell
}

// Find returns the index of a cell's value or else of the only one that differs from it just in case or markup, or −1.
func Find(values []string, cell string) int {
	cell = Spell(cell)
	if i := slices.Index(values, cell); i >= 0 {
		return i
	}
	alike := func(value string) bool { return strings.EqualFold(value, cell) }
	if i := slices.IndexFunc(values, alike); i >= 0 && !slices.ContainsFunc(values[i+1:], alike) {
		return i
	}
	return slices.Index(values, labelset.Undecorated(cell))
}

// Fold spells a column's name in one way for any case, spacing and Unicode composition.
func Fold(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), " ")
}
