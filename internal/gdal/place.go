package gdal

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"
)

// Place is where a raster lies on Earth. dataset.Place has the same fields, and says what they are.
type Place struct {
	System        string
	Transform     [6]float64
	ControlPoints [][5]float64
	RPC           []string
}

// HasGrid reports whether the transform is set.
func (p *Place) HasGrid() bool { return p != nil && p.Transform != [6]float64{} }

// Place is nil for a raster that has none.
func (d *Dataset) Place() *Place {
	var p Place
	_ = reading.do(func() error {
		if c.GDALGetGeoTransform(d.handle, &p.Transform) != 0 || p.Transform == [6]float64{0, 1, 0, 0, 0, 1} {
			p.Transform = [6]float64{}
		}
		p.System, p.RPC = c.GDALGetProjectionRef(d.handle), listItems(c.GDALGetMetadata(d.handle, "RPC"))
		if count := c.GDALGetGCPCount(d.handle); count > 0 && !p.HasGrid() {
			for _, point := range unsafe.Slice(c.GDALGetGCPs(d.handle), count) {
				p.ControlPoints = append(p.ControlPoints, point.place)
			}
			p.System = c.GDALGetGCPProjection(d.handle)
		}
		return nil
	})
	if !p.HasGrid() && p.ControlPoints == nil && p.RPC == nil {
		return nil
	}
	return &p
}

func (p *Place) writeTo(dataset handle) {
	if p == nil {
		return
	}
	if p.HasGrid() {
		c.GDALSetGeoTransform(dataset, &p.Transform)
		c.GDALSetProjection(dataset, p.System)
	}
	if p.ControlPoints != nil {
		var pinner runtime.Pinner
		defer pinner.Unpin()
		points, noText := make([]controlPoint, len(p.ControlPoints)), new(byte)
		pinner.Pin(noText)
		for i, place := range p.ControlPoints {
			points[i] = controlPoint{noText, noText, place}
		}
		c.GDALSetGCPs(dataset, int32(len(points)), &points[0], p.System)
	}
	if p.RPC != nil {
		list := newList(p.RPC...)
		defer c.CSLDestroy(list)
		c.GDALSetMetadata(dataset, list, "RPC")
	}
}

// apply maps a point by an affine transform.
func apply(t [6]float64, x, y float64) (float64, float64) {
	return t[0] + t[1]*x + t[2]*y, t[3] + t[4]*x + t[5]*y
}

// newSystem has x before y, as a transform does. OSRRelease frees it.
func newSystem(wkt string) handle {
	const traditionalOrder = 0
	system := c.OSRNewSpatialReference(wkt)
	if system != 0 {
		c.OSRSetAxisMappingStrategy(system, traditionalOrder)
	}
	return system
}

// SameGrid reports whether two rasters of this size have their pixels in the same places, to a twentieth of one.
// Both must have a transform. A reference system that is not given is taken to be the other's.
func SameGrid(a, b *Place, width, height int) (same bool) {
	tolerance := math.Hypot(a.Transform[1], a.Transform[4]) / 20
	for _, corner := range [][2]float64{{0, 0}, {float64(width), 0}, {0, float64(height)}} {
		ax, ay := apply(a.Transform, corner[0], corner[1])
		bx, by := apply(b.Transform, corner[0], corner[1])
		if !(math.Hypot(ax-bx, ay-by) <= tolerance) {
			return false
		}
	}
	if a.System == "" || b.System == "" || a.System == b.System {
		return true
	}
	_ = reading.do(func() error {
		first, second := newSystem(a.System), newSystem(b.System)
		defer c.OSRRelease(first)
		defer c.OSRRelease(second)
		same = first != 0 && second != 0 && c.OSRIsSame(first, second) != 0
		return nil
	})
	return same
}

// Grid describes a place that has a transform, for a message.
func (p *Place) Grid() string {
	text := fmt.Sprintf("pixels of %.10g x %.10g from (%.10g, %.10g)", p.Transform[1], p.Transform[5], p.Transform[0], p.Transform[3])
	_ = reading.do(func() error {
		if system := newSystem(p.System); system != 0 {
			defer c.OSRRelease(system)
			if name := c.OSRGetName(system); name != "" {
				text += " in " + name
			}
		}
		return nil
	})
	return text
}
