package gdal

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"strconv"
	"unsafe"
)

// Software is what our files have in the TIFF tag of that name.
const Software = "vkann"

// Layout describes a GeoTIFF to write.
type Layout struct {
	Size  image.Point
	Place *Place // or nil
	// Bands has each one's name.
	Bands  []string
	NoData float64
	// Classes says what the values of the first band stand for, or is nil.
	Classes []Class
}

// Class is one value of a class map.
type Class struct {
	Code  int
	Name  string
	Color color.NRGBA
}

// GeoTIFF is a tiled, compressed file that takes its pixels by windows, in any order. It holds only the tiles that are
// not full yet, and passes by GDAL's cache, which would write such a tile again each time that reading pushed it out.
type GeoTIFF[T Sample] struct {
	layout  Layout
	name    string
	handle  handle
	tile    image.Point
	partial map[image.Point]*tile[T]
	spare   []*tile[T]
	written int // pixels
}

type tile[T Sample] struct {
	planes []T
	filled int
}

// Create starts a GeoTIFF, in place of any file at path.
func Create[T Sample](path string, layout Layout) (*GeoTIFF[T], error) {
	const tileSide, leastTileRows, rowOfTilesBytes = 256, 16, 32 << 20
	if err := Load(); err != nil {
		return nil, err
	}
	name, err := localName(path)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	g := &GeoTIFF[T]{layout: layout, name: name, tile: image.Pt(tileSide, tileSide), partial: map[image.Point]*tile[T]{}}
	for g.tile.Y > leastTileRows && g.tile.Y*layout.Size.X*len(layout.Bands)*int(unsafe.Sizeof(T(0))) > rowOfTilesBytes {
		g.tile.Y /= 2
	}
	if err := writing.do(g.create); err != nil {
		_ = g.Close()
		return nil, err
	}
	return g, nil
}

func (g *GeoTIFF[T]) create() error {
	l, predictor := g.layout, "1"
	if typeOf[T]() == Float32 {
		predictor = "3"
	}
	options := newList("TILED=YES", fmt.Sprint("BLOCKXSIZE=", g.tile.X), fmt.Sprint("BLOCKYSIZE=", g.tile.Y), "INTERLEAVE=BAND",
		"COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR="+predictor, "BIGTIFF=IF_SAFER")
	defer c.CSLDestroy(options)
	g.handle = c.GDALCreate(c.GDALGetDriverByName("GTiff"), g.name, int32(l.Size.X), int32(l.Size.Y), int32(len(l.Bands)), typeOf[T](), options)
	if g.handle == 0 {
		return lastError()
	}
	c.CPLErrorReset()
	c.GDALSetMetadataItem(g.handle, "TIFFTAG_SOFTWARE", Software, "")
	l.Place.writeTo(g.handle)
	for i, name := range l.Bands {
		c.GDALSetDescription(g.band(i), name)
		c.GDALSetRasterNoDataValue(g.band(i), l.NoData)
	}
	if l.Classes != nil {
		if hasPalette[T]() {
			setPalette(g.band(0), l.Classes)
		}
		setAttributeTable(g.band(0), l.Classes)
	}
	return check(0)
}

func (g *GeoTIFF[T]) band(index int) handle { return c.GDALGetRasterBand(g.handle, int32(index+1)) }

// hasPalette reports whether TIFF allows a palette for this type.
func hasPalette[T Sample]() bool { return typeOf[T]() == Byte || typeOf[T]() == UInt16 }

func setPalette(band handle, classes []Class) {
	const rgb = 1
	table := c.GDALCreateColorTable(rgb)
	defer c.GDALDestroyColorTable(table)
	var names []string
	for _, class := range classes {
		c.GDALSetColorEntry(table, int32(class.Code), &[4]int16{int16(class.Color.R), int16(class.Color.G), int16(class.Color.B), 255})
		names = append(names, make([]string, max(0, class.Code+1-len(names)))...)
		names[class.Code] = class.Name
	}
	c.GDALSetRasterColorTable(band, table)
	list := newList(names...)
	defer c.CSLDestroy(list)
	c.GDALSetRasterCategoryNames(band, list)
}

// setAttributeTable is what QGIS and ArcGIS make a legend from. The metadata keeps the names inside the TIFF too.
func setAttributeTable(band handle, classes []Class) {
	const integer, text, mostInMetadata = 0, 2, 256
	table := c.GDALCreateRasterAttributeTable()
	defer c.GDALDestroyRasterAttributeTable(table)
	for _, column := range []struct {
		name        string
		kind, usage int32
	}{{"Value", integer, 5}, {"Class", text, 2}, {"Red", integer, 6}, {"Green", integer, 7}, {"Blue", integer, 8}} {
		c.GDALRATCreateColumn(table, column.name, column.kind, column.usage)
	}
	for row, class := range classes {
		for column, cell := range []any{class.Code, class.Name, class.Color.R, class.Color.G, class.Color.B} {
			c.GDALRATSetValueAsString(table, int32(row), int32(column), fmt.Sprint(cell))
		}
		if len(classes) <= mostInMetadata {
			c.GDALSetMetadataItem(band, "CLASS_"+strconv.Itoa(class.Code), class.Name, "")
		}
	}
	c.GDALSetDefaultRAT(band, table)
}

// Write takes a window's pixels, each with its bands. No pixel may come twice.
func (g *GeoTIFF[T]) Write(window image.Rectangle, pixels []T) error {
	g.written += window.Dx() * window.Dy()
	for row := window.Min.Y / g.tile.Y; row*g.tile.Y < window.Max.Y; row++ {
		for column := window.Min.X / g.tile.X; column*g.tile.X < window.Max.X; column++ {
			if err := g.fill(image.Pt(column, row), window, pixels); err != nil {
				return err
			}
		}
	}
	return nil
}

// fill copies a window's part of one tile, and writes the tile if that fills it.
func (g *GeoTIFF[T]) fill(at image.Point, window image.Rectangle, pixels []T) error {
	bands, area, corner := len(g.layout.Bands), g.tile.X*g.tile.Y, image.Pt(at.X*g.tile.X, at.Y*g.tile.Y)
	t, bounds := g.tileAt(at), image.Rectangle{Min: corner, Max: corner.Add(g.tile)}.Intersect(image.Rectangle{Max: g.layout.Size})
	part := bounds.Intersect(window)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		from := pixels[((y-window.Min.Y)*window.Dx()+part.Min.X-window.Min.X)*bands:]
		for band := range bands {
			to := t.planes[band*area+(y-corner.Y)*g.tile.X+part.Min.X-corner.X:][:part.Dx()]
			if bands == 1 {
				copy(to, from)
				continue
			}
			for x := range to {
				to[x] = from[x*bands+band]
			}
		}
	}
	t.filled += part.Dx() * part.Dy()
	if t.filled < bounds.Dx()*bounds.Dy() {
		return nil
	}
	delete(g.partial, at)
	g.spare = append(g.spare, t)
	return writing.do(func() (err error) {
		for band := 0; band < bands && err == nil; band++ {
			err = check(c.GDALWriteBlock(g.band(band), int32(at.X), int32(at.Y), unsafe.Pointer(&t.planes[band*area])))
		}
		return cutShort(err)
	})
}

// cutShort gives the likely cause of a failed write, which GDAL's message leaves out.
func cutShort(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it was not written whole, as happens on a full disk: %w", err)
}

func (g *GeoTIFF[T]) tileAt(at image.Point) *tile[T] {
	t := g.partial[at]
	switch last := len(g.spare) - 1; {
	case t != nil:
	case last >= 0:
		t, g.spare = g.spare[last], g.spare[:last]
		t.filled = 0
		clear(t.planes)
	default:
		t = &tile[T]{planes: make([]T, g.tile.X*g.tile.Y*len(g.layout.Bands))}
	}
	g.partial[at] = t
	return t
}

// Close reports a file that lacks some of its pixels, or that did not reach the disk whole.
func (g *GeoTIFF[T]) Close() error {
	return writing.do(func() error {
		if g.handle != 0 {
			c.GDALClose(g.handle)
		}
		if err := check(0); err != nil {
			return cutShort(err)
		}
		if g.written != g.layout.Size.X*g.layout.Size.Y {
			return errors.New("some pixels were not written")
		}
		return cutShort(g.readBack())
	})
}

// readBack decodes every tile of the closed file, because GDAL 3.13 loses the error of a write that it had buffered.
// A tile's compressed data has a checksum, so one that decodes is right.
func (g *GeoTIFF[T]) readBack() error {
	file, err := openHandle(g.name, rasterFlag, []string{"GTiff"})
	if err != nil {
		return err
	}
	defer c.GDALClose(file)
	pixels := make([]T, g.tile.X*g.tile.Y)
	for index := range g.layout.Bands {
		band := c.GDALGetRasterBand(file, int32(index+1))
		for row := 0; row*g.tile.Y < g.layout.Size.Y; row++ {
			for column := 0; column*g.tile.X < g.layout.Size.X; column++ {
				// GDAL reads a tile that the directory does not list as no data.
				if c.GDALGetMetadataItem(band, fmt.Sprintf("BLOCK_SIZE_%d_%d", column, row), "TIFF") == "" {
					return errors.New("a tile is missing")
				}
				if c.GDALReadBlock(band, int32(column), int32(row), unsafe.Pointer(&pixels[0])) >= failure {
					return errors.New("a tile is cut short")
				}
			}
		}
	}
	return g.checkLegend(c.GDALGetRasterBand(file, 1))
}

// checkLegend looks for the classes' names, which GDAL saves in the sidecar unless the user has turned sidecars off.
func (g *GeoTIFF[T]) checkLegend(band handle) error {
	if text, err := os.ReadFile(g.name + SidecarSuffix); err == nil {
		if _, err := SidecarContent(text); err != nil {
			return fmt.Errorf("its %s is cut short", SidecarSuffix)
		}
	}
	if g.layout.Classes == nil || c.CPLTestBoolean(c.CPLGetConfigOption("GDAL_PAM_ENABLED", "YES")) == 0 {
		return nil
	}
	if c.GDALGetDefaultRAT(band) == 0 || hasPalette[T]() && c.GDALGetRasterCategoryNames(band) == 0 {
		return errors.New("the names of its classes are missing")
	}
	return nil
}
