package classmap

import (
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset"
)

// ground says how many square metres each pixel of a grid covers.
type ground struct {
	// even is the area of every pixel, unless there is a lattice. It is NaN if the area is not known.
	even float64
	// lattice has the areas at nodes that are evenly spaced from the first pixel's centre to the last's, row after row.
	lattice []float64
	nodes   int // each way
	size    image.Point
}

const (
	// mostNodes, each way, make linear interpolation good to 1 in 10,000 even from pole to pole.
	mostNodes = 129
	// A projection that is true to this share, as UTM and national grids are, keeps the plain area of its pixels that any GIS gives.
	negligibleDistortion = 0.005
)

// groundOf measures on the ellipsoid where the grid is in degrees or is distorted, as Web Mercator's is.
func groundOf(batch dataset.Batch) *ground {
	g := &ground{even: math.NaN(), size: image.Pt(batch.Width, batch.Height)}
	grid := gdal.Grid{Place: (*gdal.Place)(batch.Place), Size: g.size}
	if !grid.HasGrid() {
		return g
	}
	for _, nodes := range []int{5, mostNodes} { // a glance shows most grids to be even
		g.nodes = nodes
		var points [][2]float64
		for i := range nodes * nodes {
			along := func(node, pixels int) float64 { return 0.5 + float64(node)*float64(pixels-1)/float64(nodes-1) }
			points = append(points, [2]float64{along(i%nodes, g.size.X), along(i/nodes, g.size.Y)})
		}
		g.even, g.lattice = grid.PixelAreas(points)
		if !slices.ContainsFunc(g.lattice, func(area float64) bool { return area >= 0 && !(math.Abs(area/g.even-1) <= negligibleDistortion) }) {
			g.lattice = nil
			return g
		}
	}
	g.fillLattice()
	return g
}

// fillLattice gives each node that is off the Earth, as a corner of a world map is, the area of a neighbour.
func (g *ground) fillLattice() {
	for slices.ContainsFunc(g.lattice, math.IsNaN) {
		before := slices.Clone(g.lattice)
		for i := range before {
			for _, step := range []image.Point{{X: -1}, {X: 1}, {Y: -1}, {Y: 1}} {
				if at := image.Pt(i%g.nodes, i/g.nodes).Add(step); math.IsNaN(g.lattice[i]) && at.In(image.Rect(0, 0, g.nodes, g.nodes)) {
					g.lattice[i] = before[at.Y*g.nodes+at.X]
				}
			}
		}
	}
}

// between gives the node before a pixel, and how far the pixel is towards the next.
func (g *ground) between(pixel, pixels int) (node int, share float64) {
	at := float64(pixel) * float64(g.nodes-1) / float64(max(1, pixels-1))
	node = min(int(at), g.nodes-2)
	return node, at - float64(node)
}

// appendRow appends the areas of some pixels of one row.
func (g *ground) appendRow(areas []float64, left, count, y int) []float64 {
	row, down := g.between(y, g.size.Y)
	above, below := g.lattice[row*g.nodes:], g.lattice[(row+1)*g.nodes:]
	for x := left; x < left+count; x++ {
		i, across := g.between(x, g.size.X)
		areas = append(areas, (1-down)*((1-across)*above[i]+across*above[i+1])+down*((1-across)*below[i]+across*below[i+1]))
	}
	return areas
}
