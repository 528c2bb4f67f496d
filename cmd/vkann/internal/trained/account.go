package trained

import (
	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
)

// Account is a kind's own part of a report. Any field may be empty.
type Account struct {
	// Name is the method's usual name, and Method explains it to a reader who does not know it.
	Name, Method string
	// Settings are values whose JSON fields are listed. A later field replaces one of the same name.
	Settings []any
	// Rows counts the training rows.
	Rows int
	Loss []chart.Curve
	Map  *Map
}

// Map is a lattice of units.
type Map struct {
	lattice.Lattice
	Units   Groups
	UMatrix []float64
	// Clusters has each unit's cluster, or is nil.
	Clusters []int32
	// Values has a regression's predictions, by target and unit.
	Values [][]float64
}

// Groups are the clusters, categories or units of a model.
type Groups struct {
	// One and Many name a group and several, and Counted what Counts counts.
	One, Many, Counted string
	Counts             []int
	Label              func(group int) string
	// Centres has a row for each group, in the data's own units.
	Centres nets.Matrix
	// Bounds is nil unless a group is a box.
	Bounds func(group, feature int) (low, high float32)
}
