package gdal

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrNoShapes means that a file is not one of shapes.
var ErrNoShapes = errors.New("want polygons as GeoJSON, a GeoPackage or a shapefile")

// FieldError means that a file of polygons lacks the field that was asked for, or that none was asked for.
type FieldError struct {
	// Fields names the first few that it has.
	Fields []string
}

func (e *FieldError) Error() string { return fmt.Sprintf("the polygons' fields are %.40q", e.Fields) }

// Polygons are labelled shapes, laid on one raster's grid.
type Polygons struct {
	// Classes has the field's values of the shapes that may touch the raster, in the order in which they came.
	Classes []string
	// Shapes are those that may touch the raster.
	Shapes []Shape
	// Count is that of the shapes with a class, and Unlabelled of the others. Shapeless counts the features without a geometry that can be used.
	Count, Unlabelled, Shapeless int
	// SystemAssumed is set if the shapes or the raster have no reference system, so that both are taken to have the same.
	SystemAssumed bool
	// System is the name of the shapes' own.
	System string

	grid  Grid
	parts int // so far, with those that lie outside
	// wraps means that the coordinates are degrees, so that a shape also lies 360 to the east and to the west.
	wraps bool
}

// Shape is one polygon, line or point. A feature may have several, as one of a layer that was dissolved by class does.
type Shape struct {
	// Class is an index into the Classes. Feature counts from 0 among those that have a class, and Number from 1 among all their shapes.
	// The last two are the same on every raster.
	Class, Feature, Number int

	// Bounds has the raster's pixels that it may touch.
	Bounds image.Rectangle

	geometry handle
	shift    float64 // to the east
}

// OpenPolygons reads the layer that has a field. On a grid without a place, coordinates are columns and rows.
func OpenPolygons(path, field string, grid Grid) (*Polygons, error) {
	return openShapes(path, grid, func(dataset handle) (handle, int32, error) { return findField(dataset, field) })
}

// OpenRegion reads a file's only layer, and gives all of its shapes one class.
func OpenRegion(path string, grid Grid) (*Polygons, error) {
	return openShapes(path, grid, func(dataset handle) (handle, int32, error) {
		layers := layersWithShapes(dataset)
		if layers == nil {
			return 0, 0, ErrNoShapes
		} else if len(layers) > 1 {
			return 0, 0, fmt.Errorf("it has %d layers of shapes; save the one that you mean as a file of its own, as ogr2ogr does", len(layers))
		}
		return layers[0], noField, nil
	})
}

const noField = -1

// layersWithShapes leaves out plain tables, such as the styles that QGIS keeps in a GeoPackage.
func layersWithShapes(dataset handle) (layers []handle) {
	const noGeometry = 100
	for i := range c.GDALDatasetGetLayerCount(dataset) {
		if layer := c.GDALDatasetGetLayer(dataset, i); c.OGR_L_GetGeomType(layer) != noGeometry {
			layers = append(layers, layer)
		}
	}
	return layers
}

func openShapes(path string, grid Grid, choose func(dataset handle) (layer handle, field int32, _ error)) (*Polygons, error) {
	if grid.Place == nil {
		grid.Place = &Place{Transform: [6]float64{0, 1, 0, 0, 0, 1}}
	} else if !grid.HasGrid() {
		return nil, errors.New("the scene is placed only by control points or RPCs, so polygons have no grid to lie on; gdalwarp gives it one")
	}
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
	p := &Polygons{grid: grid}
	err = reading.do(func() error {
		dataset, err := openHandle(name, vectorFlag, vectorDrivers)
		if err != nil {
			return fmt.Errorf("%w; %w", ErrNoShapes, err)
		}
		defer c.GDALClose(dataset)
		layer, index, err := choose(dataset)
		if err != nil {
			return err
		}
		return p.read(layer, index)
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

func (p *Polygons) read(layer handle, field int32) error {
	var toPixels [6]float64
	if c.GDALInvGeoTransform(&p.grid.Transform, &toPixels) == 0 {
		return errors.New("the raster's pixels have no size")
	}
	transformation, err := p.transformation(c.OGR_L_GetSpatialRef(layer), p.grid.System)
	if err != nil {
		return err
	}
	defer c.OCTDestroyCoordinateTransformation(transformation)
	const realType = 2
	isReal := field != noField && c.OGR_Fld_GetType(c.OGR_FD_GetFieldDefn(c.OGR_L_GetLayerDefn(layer), field)) == realType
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
				if placed {
					p.lay(part, label, classes)
				}
			}
		}
		c.OGR_G_DestroyGeometry(geometry)
	}
}

// lay adds a shape, once for each place at which it touches the raster. Classes has the index of each class so far.
func (p *Polygons) lay(geometry handle, label string, classes map[string]int) {
	var envelope [4]float64
	c.OGR_G_GetEnvelope(geometry, &envelope)
	shifts, raster := []float64{0}, image.Rectangle{Max: p.grid.Size}
	if p.wraps {
		shifts = []float64{0, 360, -360}
	}
	for _, shift := range shifts {
		grid := p.grid.movedWest(shift)
		left, right, bottom, top := envelope[0], envelope[1], envelope[2], envelope[3]
		box := grid.boxOf([4][2]float64{{left, bottom}, {left, top}, {right, bottom}, {right, top}})
		bounds := image.Rect(pixelAt(box[0]), pixelAt(box[1]), pixelAt(box[2])+1, pixelAt(box[3])+1)
		if !bounds.Overlaps(raster) || !bounds.In(raster) && !grid.intersects(geometry) {
			continue
		}
		if _, known := classes[label]; !known {
			classes[label], p.Classes = len(p.Classes), append(p.Classes, label)
		}
		p.Shapes = append(p.Shapes, Shape{classes[label], p.Count - 1, p.parts, bounds.Intersect(raster), c.OGR_G_Clone(geometry), shift})
	}
}

// movedWest has the same effect on a shape's pixels as moving the shape east.
func (g Grid) movedWest(distance float64) Grid {
	moved := *g.Place
	moved.Transform[0] -= distance
	return Grid{&moved, g.Size}
}

// intersects also reports true if GDAL cannot tell, as of a ring that is not closed.
func (g Grid) intersects(geometry handle) bool {
	corners := g.corners()
	ring, _ := json.Marshal(append(corners[:], corners[0])) // a transform that has an inverse is finite
	outline := c.OGR_G_CreateGeometryFromJson(`{"type":"Polygon","coordinates":[` + string(ring) + "]}")
	defer c.OGR_G_DestroyGeometry(outline)
	c.CPLErrorReset()
	return c.OGR_G_Intersects(outline, geometry) != 0 || check(0) != nil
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

// mayBeDegrees is for a grid without a reference system, as netCDF files often have. A picture's own rows run the other way.
func (g Grid) mayBeDegrees() bool {
	corners := g.corners()
	return g.Transform[5] < 0 && !slices.ContainsFunc(corners[:], func(p [2]float64) bool { return math.Abs(p[0]) > 365 || math.Abs(p[1]) > 95 })
}

// transformation is 0 where either side has no reference system.
func (p *Polygons) transformation(from handle, wkt string) (handle, error) {
	if from != 0 {
		p.System = c.OSRGetName(from)
	}
	p.SystemAssumed = from == 0 || wkt == "" || strings.HasPrefix(p.System, "Undefined ") // as a GeoPackage says none
	to := newSystem(wkt)
	if to == 0 {
		return 0, lastError()
	}
	defer c.OSRRelease(to)
	p.wraps = c.OSRIsGeographic(to) != 0 || wkt == "" && from != 0 && c.OSRIsGeographic(from) != 0 && p.grid.mayBeDegrees()
	if p.SystemAssumed {
		return 0, nil
	}
	transformation := c.OCTNewCoordinateTransformation(from, to)
	if transformation == 0 {
		return 0, fmt.Errorf("its reference system, %s, cannot be turned into the raster's, %s", p.System, c.OSRGetName(to))
	}
	return transformation, nil
}

func labelOf(feature handle, field int32, isReal bool) string {
	switch {
	case field == noField:
		return "region"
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

// Close frees the shapes.
func (p *Polygons) Close() {
	for _, s := range p.Shapes {
		c.OGR_G_DestroyGeometry(s.geometry)
	}
	p.Shapes = nil
}

var shapesName = regexp.MustCompile(`(?i)\.(geojson[ls]?|json|gpkg|shp|zip|fgb|kml|gdb)$`)

// MayHoldShapes goes by a file's name. A GeoPackage or a zip may hold a raster instead.
func MayHoldShapes(path string) bool { return shapesName.MatchString(path) }
