package chart

import (
	"cmp"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/seeded"
)

// placedTree is a tree on the canvas.
type placedTree struct {
	*Tree
	geometry
	corner complex128 // the top left one, in the tree's lengths
	radii  []vg.Length
}

// place fits the tree into a square. A circle's area is in proportion to its unit's hits.
func (t *Tree) place(side vg.Length, hits []int) placedTree {
	const room, mostScale, leastRadius = 1.0, 0.08, 0.1 // around the outermost units; of the side; of a length
	left, right, bottom, top := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, p := range t.places {
		left, right, bottom, top = min(left, real(p)-room), max(right, real(p)+room), min(bottom, imag(p)-room), max(top, imag(p)+room)
	}
	p := placedTree{Tree: t, corner: complex(left, top)}
	p.step = side * vg.Length(min(mostScale, 1/max(right-left, top-bottom)))
	p.width, p.height = p.step*vg.Length(right-left), p.step*vg.Length(top-bottom)
	const leastSize = 5 // in points, so that the units of a large map still show their colours
	mostHits := float64(max(1, slices.Max(hits)))
	for _, count := range hits {
		p.radii = append(p.radii, max(leastSize, p.step)*vg.Length(max(leastRadius, 0.8*math.Sqrt(float64(count)/mostHits))))
	}
	return p
}

func (t placedTree) at(unit int) vg.Point {
	p := t.places[unit] - t.corner
	return vg.Point{X: t.left + t.step*vg.Length(real(p)), Y: t.top + t.step*vg.Length(imag(p))}
}

// Write draws a tree for each panel, with the panel's colours and legend. It numbers the largest unit of each of its Clusters.
func (t *Tree) Write(w io.Writer, format Format, side float64, hits []int, panels ...Panel) error {
	placed, heading := t.place(vg.Length(side), hits), headingOf(panels[0].Title)
	across := int(math.Ceil(math.Sqrt(float64(len(panels)))))
	panelWidth := max(placed.width, minMapHeight) + legendWidth(panels[0], placed.geometry) + margin
	panelHeight := placed.legendHeight() + heading + 2*margin
	height := vg.Length((len(panels)+across-1)/across) * panelHeight
	canvas, c := format.newCanvas(vg.Length(across)*panelWidth+margin, height)
	for i, p := range panels {
		placed.left, placed.top = vg.Length(i%across)*panelWidth+margin, height-vg.Length(i/across)*panelHeight-margin-heading
		write(c, textStyle(13, draw.XLeft), vg.Point{X: placed.left, Y: placed.top + heading/2}, p.Title, panelWidth-margin)
		placed.draw(c, p, hits)
		placed.drawLegend(c, p)
	}
	_, err := canvas.WriteTo(w)
	return err
}

// draw puts small units over large ones.
func (t placedTree) draw(c draw.Canvas, p Panel, hits []int) {
	line := min(1, t.step/12)
	for _, b := range t.branches {
		c.StrokeLines(draw.LineStyle{Color: grey, Width: line}, []vg.Point{t.at(b.From), t.at(b.To)})
	}
	bySize := seeded.Sequence(len(hits))
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(hits[b], hits[a]) })
	for _, unit := range bySize {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: textColor, Radius: t.radii[unit] + line/2, Shape: draw.CircleGlyph{}}, t.at(unit))
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: p.Fills[unit], Radius: t.radii[unit], Shape: draw.CircleGlyph{}}, t.at(unit))
	}
	if p.Clusters == nil || slices.Max(p.Clusters) >= mostNumbered {
		return
	}
	numbered := map[int32]bool{}
	for _, unit := range bySize {
		if hits[unit] > 0 && !numbered[p.Clusters[unit]] {
			numbered[p.Clusters[unit]] = true
			t.number(c, unit, strconv.Itoa(int(p.Clusters[unit])), p.Fills[unit])
		}
	}
}

// number writes on a unit, or beside one that is too small.
func (t placedTree) number(c draw.Canvas, unit int, text string, fill color.NRGBA) {
	const size = 10
	style, at := textStyle(size, draw.XCenter), t.at(unit)
	if t.radii[unit] > 0.6*size {
		style.Color = textColorOn(fill)
	} else {
		at.Y += t.radii[unit] + 0.7*size
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: white, Radius: 0.6 * size, Shape: draw.CircleGlyph{}}, at)
	}
	write(c, style, at, text, 2*size)
}
