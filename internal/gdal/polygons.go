package gdal

import (
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// FieldError means that a file of polygons lacks the field that was asked for, or that none was asked for.
type FieldError struct {
	// Fields names the first few that it has.
	Fields []string
}

func (e *FieldError) Error() string { return fmt.Sprintf("the polygons' fields are %.40q", e.Fields) }

// Polygons are labelled shapes, laid on one raster's grid.
type Polygons struct {
	// Classes has the field's values, in the order in which they came.
	Classes []string
	// Count is that of the shapes with a class, and Unlabelled of the others. Shapeless counts the features without a geometry that can be used.
	Count, Unlabelled, Shapeless int
	// SystemAssumed is set if the shapes or the raster have no reference system, so that both are taken to have the same.
	SystemAssumed bool
	// System is the name of the shapes' own.
	System string

	shapes    []shape // those that may touch the raster
	parts     int     // so far, with those that do not
	transform [6]float64
}

// shape is one polygon, line or point. A feature may have several, as one of a layer that was dissolved by class does.
type shape struct {
	geometry handle
	class    int
	number   int             // among all of the file's, from 1
	bounds   image.Rectangle // in pixels
}

// OpenPolygons reads the layer that has a field, for a raster of some size whose place has a transform.
func OpenPolygons(path, field string, place *Place, size image.Point) (*Polygons, error) {
	name, err := localName(path)
	if err != nil {
		return nil, err
	}
	if err := Load(); err != nil {
		return nil, fmt.Errorf("polygons are read through GDAL, and %w", err)
	}
	if strings.EqualFold(filepath.Ext(name), ".zip") { // as shapefiles are passed around
		name = "/vsizip/" + name
	}
	p := &Polygons{transform: place.Transform}
	err = reading.do(func() error {
		dataset, err := openHandle(name, vectorFlag, vectorDrivers)
		if err != nil {
			return fmt.Errorf("want polygons as GeoJSON, a GeoPackage or a shapefile; %w", err)
		}
		defer c.GDALClose(dataset)
		layer, index, err := findField(dataset, field)
		if err != nil {
			return err
		}
		return p.read(layer, index, place, image.Rectangle{Max: size})
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func findField(dataset handle, field string) (layer handle, index int32, _ error) {
	var fields, layers []string
	for i := range c.GDALDatasetGetLayerCount(dataset) {
		candidate := c.GDALDatasetGetLayer(dataset, i)
		definition := c.OGR_L_GetLayerDefn(candidate)
		for j := range c.OGR_FD_GetFieldCount(definition) {
			fields = append(fields, c.OGR_Fld_GetNameRef(c.OGR_FD_GetFieldDefn(definition, j)))
		}
		if found := c.OGR_FD_GetFieldIndex(definition, field); found >= 0 {
			layer, index, layers = candidate, found, append(layers, c.OGR_L_GetName(candidate))
		}
	}
	switch {
	case field == "" || layers == nil:
		return 0, 0, &FieldError{fields[:min(len(fields), 30)]}
	case len(layers) > 1:
		return 0, 0, fmt.Errorf("the layers %.40q all have a field %.40q; save the one that you mean as a file of its own, as ogr2ogr does", layers, field)
	}
	return layer, index, nil
}

func (p *Polygons) read(layer handle, field int32, place *Place, raster image.Rectangle) error {
	var toPixels [6]float64
	if c.GDALInvGeoTransform(&place.Transform, &toPixels) == 0 {
		return errors.New("the raster's pixels have no size")
	}
	transformation, err := p.transformation(c.OGR_L_GetSpatialRef(layer), place.System)
	if err != nil {
		return err
	}
	defer c.OCTDestroyCoordinateTransformation(transformation)
	const realType = 2
	isReal := c.OGR_Fld_GetType(c.OGR_FD_GetFieldDefn(c.OGR_L_GetLayerDefn(layer), field)) == realType
	classes := map[string]int{}
	for {
		c.CPLErrorReset()
		feature := c.OGR_L_GetNextFeature(layer)
		if err := check(0); err != nil || feature == 0 {
			c.OGR_F_Destroy(feature)
			return err
		}
		label, geometry := labelOf(feature, field, isReal), geometryOf(feature)
		c.OGR_F_Destroy(feature)
		switch {
		case geometry == 0:
			p.Shapeless++
		case label == "":
			p.Unlabelled++
		default:
			p.Count++
			placed := transformation == 0 || c.OGR_G_Transform(geometry, transformation) == 0 // it fails far from the raster's zone
			for _, part := range partsOf(geometry) {
				p.parts++
				bounds := boundsOf(part, toPixels).Intersect(raster)
				if !placed || bounds.Empty() {
					continue
				}
				if _, known := classes[label]; !known {
					classes[label], p.Classes = len(p.Classes), append(p.Classes, label)
				}
				p.shapes = append(p.shapes, shape{c.OGR_G_Clone(part), classes[label], p.parts, bounds})
			}
		}
		c.OGR_G_DestroyGeometry(geometry)
	}
}

// partsOf lists the members of a collection, which it still owns, or else the geometry itself.
func partsOf(geometry handle) (parts []handle) {
	if kind := c.OGR_G_GetGeometryName(geometry); !strings.HasPrefix(kind, "MULTI") && kind != "GEOMETRYCOLLECTION" {
		return []handle{geometry}
	}
	for i := range c.OGR_G_GetGeometryCount(geometry) {
		if part := c.OGR_G_GetGeometryRef(geometry, i); c.OGR_G_IsEmpty(part) == 0 {
			parts = append(parts, partsOf(part)...)
		}
	}
	return parts
}

// transformation is 0 where either side has no reference system.
func (p *Polygons) transformation(from handle, wkt string) (handle, error) {
	if from != 0 {
		p.System = c.OSRGetName(from)
	}
	p.SystemAssumed = from == 0 || wkt == "" || strings.HasPrefix(p.System, "Undefined ") // as a GeoPackage says none
	if p.SystemAssumed {
		return 0, nil
	}
	to := newSystem(wkt)
	if to == 0 {
		return 0, lastError()
	}
	defer c.OSRRelease(to)
	transformation := c.OCTNewCoordinateTransformation(from, to)
	if transformation == 0 {
		return 0, fmt.Errorf("its reference system, %s, cannot be turned into the raster's, %s", p.System, c.OSRGetName(to))
	}
	return transformation, nil
}

func labelOf(feature handle, field int32, isReal bool) string {
	switch {
	case c.OGR_F_IsFieldSetAndNotNull(feature, field) == 0:
		return ""
	case isReal: // a shapefile would spell 1 as 1.000000
		return strconv.FormatFloat(c.OGR_F_GetFieldAsDouble(feature, field), 'f', -1, 64)
	}
	return strings.TrimSpace(strings.ToValidUTF8(c.OGR_F_GetFieldAsString(feature, field), "\ufffd"))
}

// geometryOf gives a feature's shape with its arcs made straight, or 0.
func geometryOf(feature handle) handle {
	own := c.OGR_F_StealGeometry(feature)
	defer c.OGR_G_DestroyGeometry(own)
	if own == 0 || c.OGR_G_IsEmpty(own) != 0 || hasNaN(own) {
		return 0
	}
	return c.OGR_G_GetLinearGeometry(own, 0, 0)
}

// hasNaN goes by the area, which any corner enters. A point or a line has none, which GDAL only warns of.
func hasNaN(geometry handle) bool { return math.IsNaN(c.OGR_G_Area(geometry)) }

func boundsOf(geometry handle, toPixels [6]float64) (bounds image.Rectangle) {
	var envelope [4]float64
	c.OGR_G_GetEnvelope(geometry, &envelope)
	pixel := func(v float64) int { return int(math.Floor(max(math.MinInt32, min(math.MaxInt32, v)))) }
	for corner := range 4 {
		x, y := apply(toPixels, envelope[corner%2], envelope[2+corner/2])
		bounds = bounds.Union(image.Rect(pixel(x), pixel(y), pixel(x)+1, pixel(y)+1))
	}
	return bounds
}

// Touch reports whether any shape may label a pixel of a window.
func (p *Polygons) Touch(window image.Rectangle) bool {
	return slices.ContainsFunc(p.shapes, func(s shape) bool { return s.bounds.Overlaps(window) })
}

// Burn gives each pixel of a window 1 + the index of the class whose polygon holds its centre, or 0. A point or a line labels
// the pixels that it is on. Where shapes of different classes overlap the later one wins, and those pixels are counted.
func (p *Polygons) Burn(window image.Rectangle) (classes []int32, contested int, _ error) {
	geometries, values := p.within(window, func(s shape) int { return s.class + 1 })
	classes = make([]int32, window.Dx()*window.Dy())
	if geometries == nil {
		return classes, 0, nil
	}
	if err := p.burn(window, geometries, values, classes); err != nil || slices.Min(values) == slices.Max(values) {
		return classes, 0, err
	}
	slices.Reverse(geometries)
	slices.Reverse(values)
	first := make([]int32, len(classes))
	err := p.burn(window, geometries, values, first)
	for i, class := range first {
		if class != classes[i] {
			contested++
		}
	}
	return classes, contested, err
}

// BurnNumbers is Burn with each shape's own number, from 1, in place of its class. A shape has the same number on every raster.
func (p *Polygons) BurnNumbers(window image.Rectangle) ([]int32, error) {
	geometries, values := p.within(window, func(s shape) int { return s.number })
	numbers := make([]int32, window.Dx()*window.Dy())
	if geometries == nil {
		return numbers, nil
	}
	return numbers, p.burn(window, geometries, values, numbers)
}

// within lists the shapes that may touch a window, each with the value to burn.
func (p *Polygons) within(window image.Rectangle, valueOf func(shape) int) (geometries []handle, values []float64) {
	for _, s := range p.shapes {
		if s.bounds.Overlaps(window) {
			geometries, values = append(geometries, s.geometry), append(values, float64(valueOf(s)))
		}
	}
	return geometries, values
}

func (p *Polygons) burn(window image.Rectangle, geometries []handle, values []float64, classes []int32) error {
	return reading.do(func() error {
		_, _, width, height := sides(window)
		canvas := c.GDALCreate(c.GDALGetDriverByName("MEM"), "", width, height, 1, Int32, 0)
		if canvas == 0 {
			return lastError()
		}
		defer c.GDALClose(canvas)
		transform, band := p.transform, int32(1)
		transform[0], transform[3] = apply(p.transform, float64(window.Min.X), float64(window.Min.Y))
		c.GDALSetGeoTransform(canvas, &transform)
		status := c.GDALRasterizeGeometries(canvas, 1, &band, int32(len(geometries)), &geometries[0], 0, 0, &values[0], 0, 0, 0)
		return check(max(status, c.GDALRasterIO(c.GDALGetRasterBand(canvas, 1), readFlag, 0, 0, width, height, unsafe.Pointer(&classes[0]), width, height, Int32, 0, 0)))
	})
}

// Close frees the shapes.
func (p *Polygons) Close() {
	for _, s := range p.shapes {
		c.OGR_G_DestroyGeometry(s.geometry)
	}
	p.shapes = nil
}
