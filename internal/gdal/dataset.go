package gdal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Dataset is an open raster.
type Dataset struct {
	Width, Height int
	Bands         []Band
	// Block is the size of the tiles or strips that are decoded whole.
	Block image.Point
	// Covered is the part that has pixels. It is less than the whole only after [Dataset.OnGrid].
	Covered image.Rectangle
	// Pages counts a TIFF's pictures, of which this is the first. It is 0 if there are no others.
	Pages int
	// Software is the program that a TIFF says wrote it.
	Software string

	handle   handle
	inMemory string
	source   *Dataset // what it resamples, or nil
}

const rasterFlag, vectorFlag, verboseFlag = 0x02, 0x04, 0x40

// Open opens a local raster.
func Open(path string) (*Dataset, error) {
	name, err := localName(path)
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	if err := cmp.Or(checkSources(name, found), Load()); err != nil {
		return nil, err
	}
	return open(func() (handle, error) {
		member, err := unpackedName(name)
		found[member] = false
		delete(found, name)
		for _, source := range slices.Sorted(maps.Keys(found)) {
			err = cmp.Or(err, checkDrivers(source))
		}
		if err != nil {
			return 0, err
		}
		return openHandle(member, rasterFlag, rasterDrivers)
	})
}

// checkRawSize is for ENVI, where GDAL would read zeros past the end of a file that is cut short.
func (d *Dataset) checkRawSize() error {
	offset, _ := strconv.Atoi(c.GDALGetMetadataItem(d.handle, "header_offset", "ENVI"))
	want := int64(offset + d.Width*d.Height*len(d.Bands)*int(c.GDALGetDataTypeSizeBytes(d.Bands[0].Type)))
	if info, err := os.Stat(c.GDALGetDescription(d.handle)); err == nil && info.Size() < want && c.GDALGetMetadataItem(d.handle, "file_compression", "ENVI") != "1" {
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
	d, err := open(func() (handle, error) {
		return openHandle(name, rasterFlag, []string{"GTiff", "JPEG", "BMP", "PNG", "GIF", "WEBP", "JP2OpenJPEG", "PNM"})
	})
	if err != nil {
		c.VSIUnlink(name)
		return nil, errors.New(strings.ReplaceAll(err.Error(), name, "the file"))
	}
	d.inMemory = name
	return d, nil
}

// Identifies reports whether GDAL is there, and takes a file for a raster, or for an archive of some.
func Identifies(path string) (is bool) {
	name, err := localName(path)
	if err != nil || Load() != nil {
		return false
	}
	several := reading.do(func() error {
		member, err := unpackedName(name)
		is = err == nil && identify(member, rasterDrivers) != ""
		return err
	})
	return is || several != nil
}

// identify names the one of some drivers that takes a file for a raster. It is empty if none does.
func identify(name string, drivers []string) string {
	list := newList(drivers...)
	defer c.CSLDestroy(list)
	if driver := c.GDALIdentifyDriverEx(name, rasterFlag, list, 0); driver != 0 {
		return c.GDALGetDriverShortName(driver)
	}
	return ""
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

// open describes the dataset that a call on the reading thread gives.
func open(call func() (handle, error)) (*Dataset, error) {
	d := &Dataset{}
	err := reading.do(func() (err error) {
		d.handle, err = call()
		if err != nil {
			return err
		}
		return d.describe()
	})
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dataset) describe() error {
	if err := checkOverviewFile(d.handle); err != nil {
		return err
	}
	d.Width, d.Height = int(c.GDALGetRasterXSize(d.handle)), int(c.GDALGetRasterYSize(d.handle))
	for i := range c.GDALGetRasterCount(d.handle) {
		d.Bands = append(d.Bands, describeBand(c.GDALGetRasterBand(d.handle, i+1)))
	}
	driver := c.GDALGetDriverShortName(c.GDALGetDatasetDriver(d.handle))
	if d.Bands == nil {
		return noBands(d.parts())
	}
	d.Covered, d.Block = image.Rect(0, 0, d.Width, d.Height), blockOf(d.handle)
	d.Software = c.GDALGetMetadataItem(d.handle, "TIFFTAG_SOFTWARE", "")
	switch driver {
	case "GTiff":
		d.Pages = len(d.parts())
	case "VRT":
		d.takeBlockOfSource()
	case "ENVI":
		return d.checkRawSize()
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
	return fmt.Errorf("it holds %d rasters; pick one with gdal_translate -of VRT '%s' one.vrt", len(parts), parts[0])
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
	source, err := openHandle(c.CSLGetField(list, 1), rasterFlag, rasterDrivers)
	if err != nil {
		return
	}
	defer c.GDALClose(source)
	if c.GDALGetRasterCount(source) > 0 {
		d.Block = blockOf(source)
	}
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
		defer d.trimCache()
		return check(c.GDALDatasetRasterIO(d.handle, readFlag, x, y, width, height, unsafe.Pointer(&planes[0]), width, height,
			typeOf[T](), int32(len(bands)), &numbers[0], 0, 0, 0))
	})
}

// ReadMask gives 0 for each pixel of a window in which GDAL says that a band has no data.
func (d *Dataset) ReadMask(band int, window image.Rectangle, valid []uint8) error {
	x, y, width, height := sides(window)
	valid = valid[:window.Dx()*window.Dy()]
	return reading.do(func() error {
		mask := c.GDALGetMaskBand(c.GDALGetRasterBand(d.handle, int32(band+1)))
		return check(c.GDALRasterIO(mask, readFlag, x, y, width, height, unsafe.Pointer(&valid[0]), width, height, Byte, 0, 0))
	})
}

func sides(r image.Rectangle) (x, y, width, height int32) {
	return int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy())
}

// Close may be repeated.
func (d *Dataset) Close() {
	if d.source != nil {
		defer d.source.Close()
	}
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
