package gdal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"strconv"
	"strings"
	"unsafe"
)

// Type is a GDALDataType.
type Type int32

// The types of sample that have names here.
const (
	Byte    Type = 1
	UInt16  Type = 2
	Int16   Type = 3
	Int32   Type = 5
	Float32 Type = 6
	Float64 Type = 7
	Int8    Type = 14
)

// Complex reports whether a sample has two parts.
func (t Type) Complex() bool { return t >= 8 && t <= 11 || t == 16 }

// Sample is a type that pixels are read and written in.
type Sample interface {
	uint8 | uint16 | int16 | int32 | float32 | float64
}

var typeOfZero = map[any]Type{uint8(0): Byte, uint16(0): UInt16, int16(0): Int16, int32(0): Int32, float32(0): Float32, float64(0): Float64}

func typeOf[T Sample]() Type { return typeOfZero[T(0)] }

// Role is a GDALColorInterp.
type Role int32

// The roles that a picture's bands have.
const (
	Undefined Role = iota
	Grey
	Paletted
	Red
	Green
	Blue
	Alpha
)

// Band describes one band.
type Band struct {
	Type Type
	Role Role
	// Bits is how many of the type's bits are used, or 0 for all.
	Bits int
	// SignedByte marks a Byte that is signed, as GDAL has it before 3.7.
	SignedByte bool
	// Premultiplied marks an Alpha that the colours have been multiplied by.
	Premultiplied bool
	NoData        []float64 // one value, or none
	Palette       []color.NRGBA
}

// Dataset is an open raster.
type Dataset struct {
	Width, Height int
	Bands         []Band
	// Block is the size of the tiles or strips that are decoded whole.
	Block image.Point
	// Masked is set if a mask of its own, not an alpha band, marks the pixels without data.
	Masked bool
	// Pages counts a TIFF's pictures, of which this is the first. It is 0 if there are no others.
	Pages int
	// Software is the program that a TIFF says wrote it.
	Software string

	handle   handle
	inMemory string
}

const rasterFlag, vectorFlag, verboseFlag = 0x02, 0x04, 0x40

// Open opens a local raster.
func Open(path string) (*Dataset, error) {
	name, err := localName(path)
	if err != nil {
		return nil, err
	}
	if err := checkSources(name, map[string]bool{}); err != nil {
		return nil, err
	}
	return open(name)
}

// checkRawSize is for ENVI, where GDAL would read zeros past the end of a file that is cut short.
func (d *Dataset) checkRawSize(name string) error {
	offset, _ := strconv.Atoi(c.GDALGetMetadataItem(d.handle, "header_offset", "ENVI"))
	want := int64(offset + d.Width*d.Height*len(d.Bands)*int(c.GDALGetDataTypeSizeBytes(d.Bands[0].Type)))
	if info, err := os.Stat(name); err == nil && info.Size() < want && c.GDALGetMetadataItem(d.handle, "file_compression", "ENVI") != "1" {
		return fmt.Errorf("it is cut short: it has %d bytes, and its header describes %d", info.Size(), want)
	}
	return nil
}

// OpenBytes opens a copy of a picture file.
func OpenBytes(file []byte) (*Dataset, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	name, memory := "/vsimem/"+rand.Text(), c.VSICalloc(1, uintptr(len(file)+1))
	if memory == nil {
		return nil, errors.New("out of memory")
	}
	copy(unsafe.Slice((*byte)(memory), len(file)), file)
	c.VSIFCloseL(c.VSIFileFromMemBuffer(name, memory, uint64(len(file)), 1))
	d, err := open(name, "GTiff", "JPEG", "BMP", "PNG", "GIF", "WEBP", "JP2OpenJPEG", "PNM")
	if err != nil {
		c.VSIUnlink(name)
		return nil, errors.New(strings.ReplaceAll(err.Error(), name, "the file"))
	}
	d.inMemory = name
	return d, nil
}

// Identifies reports whether GDAL is there, and takes a file for a raster.
func Identifies(path string) bool {
	name, err := localName(path)
	return err == nil && Load() == nil && reading.do(func() error {
		if c.GDALIdentifyDriverEx(name, rasterFlag, 0, 0) == 0 {
			return lastError()
		}
		return nil
	}) == nil
}

func openHandle(name string, flags uint32, drivers []string) (handle, error) {
	list := newList(drivers...)
	defer c.CSLDestroy(list)
	dataset := c.GDALOpenEx(name, flags|verboseFlag, list, 0, 0)
	if dataset == 0 {
		return 0, fmt.Errorf("GDAL cannot open it: %w", lastError())
	}
	return dataset, nil
}

func open(name string, drivers ...string) (*Dataset, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	d := &Dataset{}
	err := reading.do(func() (err error) {
		d.handle, err = openHandle(name, rasterFlag, drivers)
		if err != nil {
			return err
		}
		return d.describe(name)
	})
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dataset) describe(name string) error {
	const perDataset = 0x02
	d.Width, d.Height = int(c.GDALGetRasterXSize(d.handle)), int(c.GDALGetRasterYSize(d.handle))
	for i := range c.GDALGetRasterCount(d.handle) {
		d.Bands = append(d.Bands, describeBand(c.GDALGetRasterBand(d.handle, i+1)))
	}
	driver := c.GDALGetDriverShortName(c.GDALGetDatasetDriver(d.handle))
	if d.Bands == nil {
		return noBands(d.parts())
	}
	d.Masked, d.Block = c.GDALGetMaskFlags(c.GDALGetRasterBand(d.handle, 1)) == perDataset, blockOf(d.handle)
	d.Software = c.GDALGetMetadataItem(d.handle, "TIFFTAG_SOFTWARE", "")
	switch driver {
	case "GTiff":
		d.Pages = len(d.parts())
	case "VRT":
		d.takeBlockOfSource()
	case "ENVI":
		return d.checkRawSize(name)
	}
	return nil
}

// parts lists the subdatasets.
func (d *Dataset) parts() (names []string) {
	for _, item := range listItems(c.GDALGetMetadata(d.handle, "SUBDATASETS")) {
		if key, name, _ := strings.Cut(item, "="); strings.HasSuffix(key, "_NAME") {
			names = append(names, name)
		}
	}
	return names
}

func noBands(parts []string) error {
	if parts == nil {
		return errors.New("it has no raster bands")
	}
	return fmt.Errorf("it holds %d rasters; pick one with gdal_translate -of VRT '%s' one.vrt, or stack some with gdalbuildvrt -separate", len(parts), parts[0])
}

func blockOf(dataset handle) image.Point {
	var width, height int32
	c.GDALGetBlockSize(c.GDALGetRasterBand(dataset, 1), &width, &height)
	return image.Pt(max(1, int(width)), max(1, int(height)))
}

// takeBlockOfSource is for a VRT, whose own blocks say nothing of what is decoded.
func (d *Dataset) takeBlockOfSource() {
	list := c.GDALGetFileList(d.handle)
	defer c.CSLDestroy(list)
	source, err := openHandle(c.CSLGetField(list, 1), rasterFlag, nil)
	if err != nil {
		return
	}
	defer c.GDALClose(source)
	if c.GDALGetRasterCount(source) > 0 {
		d.Block = blockOf(source)
	}
}

func describeBand(band handle) Band {
	structure := func(key string) string { return c.GDALGetMetadataItem(band, key, "IMAGE_STRUCTURE") }
	b := Band{
		Type: c.GDALGetRasterDataType(band), Role: c.GDALGetRasterColorInterpretation(band),
		SignedByte: structure("PIXELTYPE") == "SIGNEDBYTE", Premultiplied: structure("ALPHA") == "PREMULTIPLIED",
	}
	b.Bits, _ = strconv.Atoi(structure("NBITS"))
	var isSet int32
	if value := c.GDALGetRasterNoDataValue(band, &isSet); isSet != 0 {
		b.NoData = []float64{value}
	}
	if table := c.GDALGetRasterColorTable(band); table != 0 {
		for i := range c.GDALGetColorEntryCount(table) {
			entry := c.GDALGetColorEntry(table, i)
			b.Palette = append(b.Palette, color.NRGBA{R: uint8(entry[0]), G: uint8(entry[1]), B: uint8(entry[2]), A: uint8(entry[3])})
		}
	}
	return b
}

// Read fills planes with a window of some bands, which count from 0, one band after another.
func Read[T Sample](d *Dataset, window image.Rectangle, bands []int, planes []T) error {
	numbers := make([]int32, len(bands))
	for i, band := range bands {
		numbers[i] = int32(band + 1)
	}
	x, y, width, height := sides(window)
	planes = planes[:window.Dx()*window.Dy()*len(bands)]
	return reading.do(func() error {
		return check(c.GDALDatasetRasterIO(d.handle, readFlag, x, y, width, height, unsafe.Pointer(&planes[0]), width, height,
			typeOf[T](), int32(len(bands)), &numbers[0], 0, 0, 0))
	})
}

// ReadMask gives 0 for each pixel of a window that has no data.
func (d *Dataset) ReadMask(window image.Rectangle, valid []uint8) error {
	x, y, width, height := sides(window)
	valid = valid[:window.Dx()*window.Dy()]
	return reading.do(func() error {
		mask := c.GDALGetMaskBand(c.GDALGetRasterBand(d.handle, 1))
		return check(c.GDALRasterIO(mask, readFlag, x, y, width, height, unsafe.Pointer(&valid[0]), width, height, Byte, 0, 0))
	})
}

func sides(r image.Rectangle) (x, y, width, height int32) {
	return int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy())
}

// Close may be repeated.
func (d *Dataset) Close() {
	_ = reading.do(func() error {
		if d.handle != 0 {
			c.GDALClose(d.handle)
		}
		if d.inMemory != "" {
			c.VSIUnlink(d.inMemory)
		}
		d.handle, d.inMemory = 0, ""
		return nil
	})
}
