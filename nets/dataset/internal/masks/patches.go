package masks

import (
	"fmt"
	"image"
	"maps"

	"github.com/vkann/vkann/nets/dataset/internal/raster"
)

// A patch is pixels of one class that are joined by their sides. One of up to widestPatch pixels across is held out whole.
// A wider one, which may run through the whole scene, is cut into blocks. So a pixel's group can be told from a tile around it.
const widestPatch, tileSide = 128, 512

// patches finds the groups of a label raster's pixels.
type patches struct {
	read   raster.Codes
	bounds image.Rectangle
	path   string
	// cell is the side of a square in which all of a class's small patches start. They make one group, which bounds the number of groups.
	cell  int
	tiles map[image.Point]*tile // those that the latest window touched, by their first pixel
	runs  []run                 // of the latest tile
}

// tile has, for each of its pixels, an index into its names.
type tile struct {
	groups []int32
	names  []string
}

func newPatches(read raster.Codes, size image.Point, path string) *patches {
	const mostCellsAcross = 128
	return &patches{read: read, bounds: image.Rectangle{Max: size}, path: path, cell: 1 + max(size.X, size.Y)/mostCellsAcross, tiles: map[image.Point]*tile{}}
}

// groupsOf names the group of each pixel of a window that has a label. One file's patch is one group in all the scenes that it labels.
func (p *patches) groupsOf(window image.Rectangle, labels []string) (groups []string, err error) {
	maps.DeleteFunc(p.tiles, func(corner image.Point, _ *tile) bool { return !p.tileAt(corner).Overlaps(window) })
	groups = make([]string, len(labels))
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for x := window.Min.X; x < window.Max.X; {
			area := p.tileAt(image.Pt(x/tileSide*tileSide, y/tileSide*tileSide))
			t := p.tiles[area.Min]
			for ; x < min(area.Max.X, window.Max.X); x++ {
				pixel := (y-window.Min.Y)*window.Dx() + x - window.Min.X
				if labels[pixel] == "" {
					continue
				}
				if t == nil {
					t, err = p.find(area)
					if err != nil {
						return nil, err
					}
					p.tiles[area.Min] = t
				}
				groups[pixel] = t.names[t.groups[(y-area.Min.Y)*area.Dx()+x-area.Min.X]]
			}
		}
	}
	return groups, nil
}

func (p *patches) tileAt(corner image.Point) image.Rectangle {
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(tileSide, tileSide))}.Intersect(p.bounds)
}

// run is a stretch of one row with one value. Runs that touch are joined into a tree, whose root is the earliest and has the box around them all.
type run struct {
	box       image.Rectangle
	x, end, y int
	value     float64
	parent    int
}

// find reads a tile with a margin, in which any small patch that touches the tile lies whole.
func (p *patches) find(area image.Rectangle) (*tile, error) {
	outer := area.Inset(-widestPatch).Intersect(p.bounds)
	values, absent, err := p.read(outer)
	if err != nil {
		return nil, err
	}
	p.joinRuns(outer, values, absent)
	type key struct {
		value  float64
		corner image.Point
		side   int
	}
	t, known, block := &tile{groups: make([]int32, area.Dx()*area.Dy())}, map[key]int32{}, max(widestPatch, p.cell)
	for i, r := range p.runs {
		if r.y < area.Min.Y || r.y >= area.Max.Y {
			continue
		}
		root := &p.runs[p.rootOf(i)]
		for x, end := max(r.x, area.Min.X), min(r.end, area.Max.X); x < end; {
			own, stop := key{r.value + 0, image.Pt(root.x, root.y).Div(p.cell), p.cell}, end // −0 + 0 is 0
			if max(root.box.Dx(), root.box.Dy()) > widestPatch {
				own.corner, own.side, stop = image.Pt(x, r.y).Div(block), block, min(end, (x/block+1)*block)
			}
			group, isKnown := known[own]
			if !isKnown {
				group = int32(len(t.names))
				known[own], t.names = group, append(t.names, fmt.Sprint(p.path, own))
			}
			for ; x < stop; x++ {
				t.groups[(r.y-area.Min.Y)*area.Dx()+x-area.Min.X] = group
			}
		}
	}
	return t, nil
}

// joinRuns lists the runs of an area, and joins each to those of its value that it touches in the row above.
func (p *patches) joinRuns(area image.Rectangle, values []float64, absent []bool) {
	p.runs = p.runs[:0]
	for y, above := area.Min.Y, 0; y < area.Max.Y; y++ {
		first, rowStart := (y-area.Min.Y)*area.Dx()-area.Min.X, len(p.runs)
		present := func(x int) bool { return absent == nil || !absent[first+x] }
		for x := area.Min.X; x < area.Max.X; {
			start, value := x, values[first+x]
			for x++; x < area.Max.X && values[first+x] == value && present(x) == present(start); {
				x++
			}
			if !present(start) {
				continue
			}
			own := len(p.runs)
			p.runs = append(p.runs, run{image.Rect(start, y, x, y+1), start, x, y, value, own})
			for above < rowStart && p.runs[above].end <= start {
				above++
			}
			for other := above; other < rowStart && p.runs[other].x < x; other++ {
				if p.runs[other].value == value {
					p.join(own, other)
				}
			}
		}
		above = rowStart
	}
}

func (p *patches) rootOf(i int) int {
	for p.runs[i].parent != i {
		p.runs[i].parent = p.runs[p.runs[i].parent].parent
		i = p.runs[i].parent
	}
	return i
}

func (p *patches) join(a, b int) {
	a, b = p.rootOf(a), p.rootOf(b)
	earlier, later := &p.runs[min(a, b)], &p.runs[max(a, b)]
	earlier.box, later.parent = earlier.box.Union(later.box), min(a, b)
}
