package picture

import (
	"slices"
	"strings"
)

// BandNames names the three bands of a picture.
func BandNames() []string { return []string{"red", "green", "blue"} }

// BandOrder finds each band among a table's columns, which may also be r, g and b in any case.
func BandOrder(columns []string) (order []int, ok bool) {
	for _, band := range BandNames() {
		isBand := func(name string) bool { return strings.EqualFold(name, band) || strings.EqualFold(name, band[:1]) }
		i := slices.IndexFunc(columns, isBand)
		if i < 0 || slices.ContainsFunc(columns[i+1:], isBand) {
			return nil, false
		}
		order = append(order, i)
	}
	return order, true
}
