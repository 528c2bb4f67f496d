package vulkan

import (
	"fmt"
	"slices"
)

// setting is a part of the shape that tuning may change.
type setting struct {
	name       string
	candidates []candidate // the default first
	trial      func(scale int) trial
	maxScale   int
}

// candidate is one value of a setting. A saved choice is its name, so no file can ask for another size.
type candidate struct {
	name  string
	apply func(*shape)
}

// settings are those of a default shape.
func (s shape) settings() (all []setting) {
	for i, class := range s.gemm.classes {
		tiles := setting{name: "gemm, " + class.name + " tile", maxScale: class.maxScale, trial: func(scale int) trial {
			return productTrial(i, scale*class.m-4, class.n, class.k) // with a part of a tile at each edge
		}}
		for _, tile := range class.candidates {
			tiles.candidates = append(tiles.candidates, candidate{tile.String(), func(s *shape) {
				s.gemm.tiles = slices.Clone(s.gemm.tiles)
				s.gemm.tiles[i] = tile
			}})
		}
		all = append(all, tiles)
	}
	scan := func(name string, usual int, set func(*shape, int), trial func(scale int) trial) {
		sizes := setting{name: name, trial: trial, maxScale: 256}
		for _, size := range []int{usual, usual / 2, 2 * usual} {
			sizes.candidates = append(sizes.candidates, candidate{fmt.Sprint(size), func(s *shape) { set(s, size) }})
		}
		all = append(all, sizes)
	}
	scan("nearest and parzen, narrow queries in a lane", s.scanHeld, func(s *shape, n int) { s.scanHeld = n }, func(scale int) trial {
		return inTurn(nearestTrial(500*scale, 4000, 8), parzenTrial(500*scale, 4000, 16))
	})
	if !s.scanTiles { // otherwise wide rows seldom take that kernel
		scan("nearest and parzen, wide rows at once", s.scanTile, func(s *shape, n int) { s.scanTile = n }, func(scale int) trial {
			return inTurn(nearestTrial(250*scale, 1000, 100), parzenTrial(250*scale, 1000, 100))
		})
	}
	scan("nearest, workgroups", s.scanGroups, func(s *shape, n int) { s.scanGroups = n }, func(scale int) trial {
		return nearestTrial(500, 1000*scale, 32)
	})
	scan("parzen, rows in a segment", s.segmentRows, func(s *shape, n int) { s.segmentRows = n }, func(scale int) trial {
		return inTurn(parzenTrial(125*scale, 10_000, 16), parzenTrial(125*scale, 10_000, 32))
	})
	return all
}
