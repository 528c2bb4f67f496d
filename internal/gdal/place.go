package gdal

import (
	"fmt"
	"image"
	"math"
	"runtime"
	"slices"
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

// traditionalOrder puts east before north, whatever the system says.
const traditionalOrder = 0

// newSystem has x before y, as a transform does. OSRRelease frees it.
func newSystem(wkt string) handle {
	system := c.OSRNewSpatialReference(wkt)
	if system != 0 {
		c.OSRSetAxisMappingStrategy(system, traditionalOrder)
	}
	return system
}

// Grid is the pixels of a raster. Two can be compared only if both places have a transform.
type Grid struct {
	*Place
	Size image.Point
}

// corners gives the outline in the grid's own coordinates, from the first pixel's corner along the first row.
func (g Grid) corners() (corners [4][2]float64) {
	for i, corner := range []image.Point{{}, {X: g.Size.X}, g.Size, {Y: g.Size.Y}} {
		corners[i][0], corners[i][1] = apply(g.Transform, float64(corner.X), float64(corner.Y))
	}
	return corners
}

// PixelSide is the length of a step along a row.
func (g Grid) PixelSide() float64 { return math.Hypot(g.Transform[1], g.Transform[4]) }

func (g Grid) liesOn(other Grid, tolerance float64) bool {
	own, others := g.corners(), other.corners()
	for i := range own {
		if !(math.Hypot(own[i][0]-others[i][0], own[i][1]-others[i][1]) <= tolerance) {
			return false
		}
	}
	return g.sameSystem(other)
}

// Equal reports whether two grids have their pixels in the same places, to a twentieth of one.
func (g Grid) Equal(other Grid) bool {
	return g.Size == other.Size && g.liesOn(other, g.PixelSide()/20)
}

// SameExtent reports whether two grids cover the same ground, to a pixel of the coarser.
func (g Grid) SameExtent(other Grid) bool {
	return g.liesOn(other, 0.99*max(g.PixelSide(), other.PixelSide()))
}

// sameSystem reports whether coordinates mean the same on both grids, however the two systems are worded. One that is not given is taken to be the other.
func (g Grid) sameSystem(other Grid) (same bool) {
	if g.System == "" || other.System == "" || g.System == other.System {
		return true
	}
	_ = reading.do(func() error {
		own, others := newSystem(g.System), newSystem(other.System)
		defer c.OSRRelease(own)
		defer c.OSRRelease(others)
		same = own != 0 && others != 0 && (sameAsEsri(own, others) || g.staysInPlace(own, others))
		return nil
	})
	return same
}

// sameAsEsri compares two systems as a .prj or an .img file would hold them: without axes, codes or shifts to WGS 84.
func sameAsEsri(a, b handle) bool {
	format := newList("FORMAT=WKT1_ESRI")
	defer c.CSLDestroy(format)
	var reworded [2]handle
	for i, system := range []handle{a, b} {
		var wkt *byte
		if c.OSRExportToWktEx(system, &wkt, format) == 0 {
			reworded[i] = newSystem(goString(wkt))
		}
		c.VSIFree(unsafe.Pointer(wkt))
		defer c.OSRRelease(reworded[i])
	}
	return reworded[0] != 0 && reworded[1] != 0 && c.OSRIsSame(reworded[0], reworded[1]) != 0
}

func goString(text *byte) string {
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(text, length))
}

// staysInPlace reports whether going from one system to another moves no corner of the grid by more than a twentieth of a pixel.
func (g Grid) staysInPlace(from, to handle) bool {
	corners := g.corners()
	moved := transformed(from, to, corners[:])
	for i, corner := range corners {
		if !(math.Hypot(moved[i][0]-corner[0], moved[i][1]-corner[1]) <= g.PixelSide()/20) {
			return false
		}
	}
	return true
}

// transformed gives points in another system, with NaN for those that have no place in it.
func transformed(from, to handle, points [][2]float64) [][2]float64 {
	moved := slices.Repeat([][2]float64{{math.NaN(), math.NaN()}}, len(points))
	transformation := c.OCTNewCoordinateTransformation(from, to)
	if transformation == 0 {
		return moved
	}
	defer c.OCTDestroyCoordinateTransformation(transformation)
	x, y, succeeded := make([]float64, len(points)), make([]float64, len(points)), make([]int32, len(points))
	for i, point := range points {
		x[i], y[i] = point[0], point[1]
	}
	c.OCTTransformEx(transformation, int32(len(points)), &x[0], &y[0], nil, &succeeded[0])
	for i := range moved {
		if succeeded[i] != 0 {
			moved[i] = [2]float64{x[i], y[i]}
		}
	}
	return moved
}

// Describe is for a message about a place that has a transform.
func (p *Place) Describe() string {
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
