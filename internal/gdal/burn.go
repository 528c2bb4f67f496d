package gdal

import (
	"image"
	"slices"
)

// Touch reports whether any shape may label a pixel of a window.
func (p *Polygons) Touch(window image.Rectangle) bool {
	return slices.ContainsFunc(p.Shapes, func(s Shape) bool { return s.Bounds.Overlaps(window) })
}

// Burn gives each pixel of a window 1 + the index of the shape that holds its centre, or 0. A point or a line labels
// the pixels that it is on. Where shapes overlap the later one wins, and the pixels are counted in which that changes the class.
func (p *Polygons) Burn(window image.Rectangle) (shapes []int32, contested int, _ error) {
	var near []int
	oneClass := true
	for i, s := range p.Shapes {
		if s.Bounds.Overlaps(window) {
			near = append(near, i)
			oneClass = oneClass && s.Class == p.Shapes[near[0]].Class
		}
	}
	shapes, err := p.burn(window, near)
	if err != nil || oneClass {
		return shapes, 0, err
	}
	slices.Reverse(near)
	earliest, err := p.burn(window, near)
	if err != nil {
		return nil, 0, err
	}
	for i, shape := range earliest {
		if shape != shapes[i] && p.Shapes[shape-1].Class != p.Shapes[shapes[i]-1].Class {
			contested++
		}
	}
	return shapes, contested, nil
}

// burn draws some of the shapes, in the order given.
func (p *Polygons) burn(window image.Rectangle, order []int) ([]int32, error) {
	pixels := make([]int32, window.Dx()*window.Dy())
	if order == nil {
		return pixels, nil
	}
	return pixels, reading.do(func() error {
		canvas := c.GDALCreate(c.GDALGetDriverByName("MEM"), "", int32(window.Dx()), int32(window.Dy()), 1, Int32, 0)
		if canvas == 0 {
			return lastError()
		}
		defer c.GDALClose(canvas)
		for len(order) > 0 { // a run of shapes with one shift at a time
			shift, band := p.Shapes[order[0]].shift, int32(1)
			var geometries []handle
			var values []float64
			for ; len(order) > 0 && p.Shapes[order[0]].shift == shift; order = order[1:] {
				geometries, values = append(geometries, p.Shapes[order[0]].geometry), append(values, float64(order[0]+1))
			}
			transform := p.grid.movedWest(shift).Transform
			transform[0], transform[3] = apply(transform, float64(window.Min.X), float64(window.Min.Y))
			c.GDALSetGeoTransform(canvas, &transform)
			if err := check(c.GDALRasterizeGeometries(canvas, 1, &band, int32(len(geometries)), &geometries[0], 0, 0, &values[0], 0, 0, 0)); err != nil {
				return err
			}
		}
		return transfer(canvas, readFlag, window.Sub(window.Min), pixels)
	})
}
