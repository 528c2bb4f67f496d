package gdal

import (
	"image/color"
	"math"
	"strconv"
	"strings"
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

// Whole reports whether the type holds only whole numbers.
func (t Type) Whole() bool {
	const float16 = 15
	return t != Float32 && t != Float64 && t != float16 && !t.Complex()
}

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

// Mask says how GDAL marks a band's pixels that have no data.
type Mask int

// The ways. [Dataset.ReadMask] gives any of them.
const (
	NoMask     Mask = iota // or an alpha band, which is among the bands
	ValueMask              // the pixels that equal the band's NoData, or nearly
	OwnMask                // a mask for this band alone
	SharedMask             // one for all bands, as NODATA_VALUES makes too
)

// Band describes one band.
type Band struct {
	// Name is its description, which may be empty.
	Name string
	Type Type
	Role Role
	// Bits is how many of the type's bits are used, or 0 for all.
	Bits int
	// SignedByte marks a Byte that is signed, as GDAL has it before 3.7.
	SignedByte bool
	// Premultiplied marks an Alpha that the colours have been multiplied by.
	Premultiplied bool
	// A sample stands for Scale × sample + Offset. They are 1 and 0 unless the file declares them.
	Scale, Offset float64
	Mask          Mask
	NoData        float64 // under a ValueMask
	Palette       []color.NRGBA
}

func describeBand(band handle) Band {
	structure := func(key string) string { return c.GDALGetMetadataItem(band, key, "IMAGE_STRUCTURE") }
	b := Band{
		Name: strings.TrimSpace(strings.ToValidUTF8(c.GDALGetDescription(band), "\ufffd")),
		Type: c.GDALGetRasterDataType(band), Role: c.GDALGetRasterColorInterpretation(band),
		SignedByte: structure("PIXELTYPE") == "SIGNEDBYTE", Premultiplied: structure("ALPHA") == "PREMULTIPLIED",
		Scale: c.GDALGetRasterScale(band, nil), Offset: c.GDALGetRasterOffset(band, nil),
	}
	if sum := b.Scale + b.Offset; b.Scale == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) { // as some programs write for none
		b.Scale, b.Offset = 1, 0
	}
	b.Bits, _ = strconv.Atoi(structure("NBITS"))
	b.Mask, b.NoData = maskOf(band)
	if table := c.GDALGetRasterColorTable(band); table != 0 {
		for i := range c.GDALGetColorEntryCount(table) {
			entry := c.GDALGetColorEntry(table, i)
			b.Palette = append(b.Palette, color.NRGBA{R: uint8(entry[0]), G: uint8(entry[1]), B: uint8(entry[2]), A: uint8(entry[3])})
		}
	}
	return b
}

func maskOf(band handle) (_ Mask, noData float64) {
	const allValid, perDataset, alpha, byValue = 1, 2, 4, 8
	var hasValue int32
	noData = c.GDALGetRasterNoDataValue(band, &hasValue)
	switch flags := c.GDALGetMaskFlags(band); {
	case flags == byValue, flags == allValid && hasValue != 0: // GDAL takes a signed byte's negative value to be out of range
		return ValueMask, noData
	case flags&(allValid|alpha) != 0:
		return NoMask, 0
	case flags&perDataset != 0:
		return SharedMask, 0
	}
	return OwnMask, 0
}
