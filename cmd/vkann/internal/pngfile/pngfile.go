// Package pngfile writes a PNG on every core, from rows that are made as they are needed.
// Strips of rows are compressed apart, and joined into one zlib stream.
package pngfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"image/color"
	"io"
	"runtime"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/vkann/vkann/internal/base/parallel"
)

// ColorType is the layout of a pixel, at 8 bits a band, by PNG's number for it.
type ColorType byte

// The types.
const (
	Grey     ColorType = 0
	RGB      ColorType = 2
	Paletted ColorType = 3
	RGBA     ColorType = 6
)

// PixelBytes is the size of a pixel.
func (t ColorType) PixelBytes() int { return [...]int{Grey: 1, RGB: 3, Paletted: 1, RGBA: 4}[t] }

// Picture is what [Encode] writes.
type Picture struct {
	Width, Height int
	Type          ColorType
	Palette       []color.NRGBA
	// Row fills in a row's pixels. It is called from several goroutines.
	Row func(y int, pixels []byte)
}

const stripBytes = 1 << 20

// level is the effort of compression. A palette's rows are short, and can afford more.
func (t ColorType) level() int {
	if t == Paletted {
		return 5
	}
	return 2
}

// strip is some rows, compressed.
type strip struct {
	data     bytes.Buffer
	length   int    // before compression
	checksum uint32 // likewise
	err      error
}

// Encode writes the same bytes on any number of cores.
func Encode(w io.Writer, p Picture) error {
	if _, err := w.Write(p.header()); err != nil {
		return err
	}
	rowBytes := 1 + p.Width*p.Type.PixelBytes()
	stripRows := max(1, stripBytes/rowBytes)
	count := (p.Height + stripRows - 1) / stripRows
	strips, checksum := make([]strip, min(count, 16*runtime.GOMAXPROCS(0))), uint32(1)
	for first := 0; first < count; first += len(strips) {
		round := strips[:min(len(strips), count-first)]
		if err := parallel.With(context.Background(), len(round), stripBytes, func() *compressor { return new(compressor) }, func(c *compressor, i int) {
			top := (first + i) * stripRows
			round[i].err = c.compress(&round[i], p, top, min(p.Height, top+stripRows))
		}); err != nil {
			return err
		}
		for i := range round {
			s := &round[i]
			if s.err != nil {
				return s.err
			}
			checksum = joinAdler(checksum, s.checksum, s.length)
			if first+i == count-1 {
				s.data.Write(binary.BigEndian.AppendUint32(nil, checksum))
			}
			if _, err := w.Write(appendChunk(nil, "IDAT", s.data.Bytes())); err != nil {
				return err
			}
		}
	}
	_, err := w.Write(appendChunk(nil, "IEND", nil))
	return err
}

func (p Picture) header() []byte {
	size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(p.Width)), uint32(p.Height))
	header := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(size, 8, byte(p.Type), 0, 0, 0))
	if p.Type != Paletted {
		return header
	}
	var colors, alphas []byte
	for _, c := range p.Palette {
		colors, alphas = append(colors, c.R, c.G, c.B), append(alphas, c.A)
	}
	header = appendChunk(header, "PLTE", colors)
	for len(alphas) > 0 && alphas[len(alphas)-1] == 255 { // the rest are taken as opaque
		alphas = alphas[:len(alphas)-1]
	}
	if len(alphas) == 0 {
		return header
	}
	return appendChunk(header, "tRNS", alphas)
}

func appendChunk(to []byte, name string, data []byte) []byte {
	to = binary.BigEndian.AppendUint32(slices.Grow(to, len(data)+12), uint32(len(data)))
	start := len(to)
	to = append(append(to, name...), data...)
	return binary.BigEndian.AppendUint32(to, crc32.ChecksumIEEE(to[start:]))
}

// compressor is one goroutine's working memory.
type compressor struct {
	deflate *flate.Writer
	row     []byte // with its filter's number first
}

func (c *compressor) compress(s *strip, p Picture, top, bottom int) (err error) {
	s.data.Reset()
	if top == 0 {
		s.data.WriteString("\x78\x01") // zlib's header
	}
	if c.deflate == nil {
		c.row = make([]byte, 1+p.Width*p.Type.PixelBytes())
		if c.deflate, err = flate.NewWriter(nil, p.Type.level()); err != nil {
			return err
		}
	}
	c.deflate.Reset(&s.data)
	sum := adler32.New()
	both := io.MultiWriter(c.deflate, sum)
	for y := top; y < bottom; y++ {
		p.Row(y, c.row[1:])
		if p.Type == Grey { // shades change slowly, whereas a filter would only break up the runs of a class map
			subtractLeft(c.row)
		}
		if _, err := both.Write(c.row); err != nil {
			return err
		}
	}
	s.length, s.checksum = (bottom-top)*len(c.row), sum.Sum32()
	if bottom == p.Height {
		return c.deflate.Close()
	}
	return c.deflate.Flush() // ends on a whole byte, without ending the stream
}

// subtractLeft applies the filter Sub to a row of single bytes.
func subtractLeft(row []byte) {
	const sub = 1
	left := byte(0)
	for i, v := range row[1:] {
		row[1+i], left = v-left, v
	}
	row[0] = sub
}

// joinAdler gives the Adler-32 checksum of two runs of bytes, one after the other, from theirs and the second's length.
func joinAdler(first, second uint32, length int) uint32 {
	const prime = 65521
	sum := uint64(first&0xffff) + prime - 1 // of the first's bytes
	low, high := sum+uint64(second&0xffff), uint64(first>>16)+uint64(second>>16)+sum*uint64(length%prime)
	return uint32(high%prime<<16 | low%prime)
}
