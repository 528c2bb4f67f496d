package som

import (
	"math"
	"slices"
)

// Branch joins two units, at a distance in the model's metric.
type Branch struct {
	From, To int
	Length   float64
}

// SpanningTree returns the shortest branches that join all the units by their weights, as FlowSOM draws a map. It grows from
// unit 0, so each branch is From a unit that an earlier one has reached. It takes time in proportion to the square of the units.
func (m *Model) SpanningTree() (tree []Branch) {
	var outside []Branch // each unit that the tree lacks, with its shortest way in
	for unit := 1; unit < m.Len(); unit++ {
		outside = append(outside, Branch{To: unit, Length: math.Inf(1)})
	}
	for latest := 0; len(outside) > 0; {
		nearest := 0
		for i := range outside {
			way := &outside[i]
			if d := m.config.Metric.distance(m.units.Weights.Row(latest), m.units.Weights.Row(way.To)); d < way.Length {
				way.From, way.Length = latest, d
			}
			if way.Length < outside[nearest].Length {
				nearest = i
			}
		}
		tree, latest = append(tree, outside[nearest]), outside[nearest].To
		outside = slices.Delete(outside, nearest, nearest+1)
	}
	return tree
}
