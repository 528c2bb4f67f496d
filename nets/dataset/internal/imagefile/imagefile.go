// Package imagefile decodes picture files into upright pixels, and hands GDAL what Go's decoders cannot read.
package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats that are read
	_ "image/jpeg"
	_ "image/png"
	"io"
	"slices"

	_ "golang.org/x/image/bmp" // likewise
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// maxFileBytes allows the largest picture, unpacked at 16 bits with alpha.
const maxFileBytes = 9 * limits.Pixels

// pngPixelsPerByte is one bit a pixel, at the best that deflate can do.
const pngPixelsPerByte = 8 * 1032

// Decode reads the first frame of a picture. It checks the size before decoding.
func Decode(r io.Reader) (_ *picture.Picture, err error) {
	defer source.Recover(&err, func(cause any) error { return fmt.Errorf("the picture is damaged: %v", cause) })
	var head bytes.Buffer
	r = io.LimitReader(r, maxFileBytes)
	config, format, refusal := image.DecodeConfig(io.TeeReader(r, &head))
	if err := picture.CheckSides(config.Width, config.Height); err != nil && refusal == nil {
		return nil, err
	}
	if _, err := head.ReadFrom(r); err != nil {
		return nil, err
	}
	if refusal != nil {
		return decodeWithGDAL(head.Bytes(), refusal)
	}
	if format == "png" && int64(config.Width*config.Height) > pngPixelsPerByte*int64(head.Len()) {
		return nil, fmt.Errorf("the picture claims %dx%d pixels, which its %d bytes cannot hold", config.Width, config.Height, head.Len())
	}
	decoded, _, err := image.Decode(bytes.NewReader(head.Bytes()))
	if err != nil {
		return decodeWithGDAL(head.Bytes(), err)
	}
	return picture.FromDecoded(decoded, format, config).Turned(orientation(head.Bytes())), nil
}

// decodeWithGDAL is for the JPEG, BMP and TIFF files that Go's decoder has refused.
func decodeWithGDAL(file []byte, refusal error) (*picture.Picture, error) {
	// Not wrapped: a decoder's io.EOF must not pass for the end of the input.
	refusal = fmt.Errorf("the picture is damaged, cut short or of a kind that is not supported: %s", refusal.Error())
	if !slices.Contains([]string{"\xff\xd8", "BM", "II", "MM"}, string(file[:min(len(file), 2)])) {
		return nil, refusal
	}
	dataset, err := gdal.OpenBytes(withShortBMPHeader(file))
	if errors.Is(err, gdal.ErrMissing) {
		return nil, fmt.Errorf("%w. More kinds are read through GDAL, and %w", refusal, err)
	} else if err != nil {
		return nil, refusal
	}
	defer dataset.Close()
	p, err := raster.FromDataset(dataset).Picture()
	if err != nil {
		return nil, refusal
	}
	return p.Turned(orientation(file)), nil
}

// withShortBMPHeader gives a BMP of version 4 or 5, as GIMP and ImageMagick write, the header of version 3, since
// GDAL 3.6 knows no later one. What they add is a colour space, and a mask for alpha; a file that has that is left alone.
func withShortBMPHeader(file []byte) []byte {
	const offsetAt, headerAt, compressionAt, alphaMaskAt, shortBytes, bitFields, maskBytes = 10, 14, 30, 66, 40, 3, 12
	if !bytes.HasPrefix(file, []byte("BM")) || len(file) < alphaMaskAt+4 {
		return file
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
	kept, end := headerAt+shortBytes, headerAt+word(headerAt)
	if word(compressionAt) == bitFields {
		kept += maskBytes
	}
	if end <= kept || end > min(len(file), word(offsetAt)) || word(compressionAt) == bitFields && word(alphaMaskAt) != 0 {
		return file
	}
	short := slices.Concat(file[:kept], file[end:])
	binary.LittleEndian.PutUint32(short[offsetAt:], uint32(word(offsetAt)-(end-kept)))
	binary.LittleEndian.PutUint32(short[headerAt:], shortBytes)
	return short
}
