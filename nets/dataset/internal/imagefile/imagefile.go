// Package imagefile decodes picture files into upright pixels.
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats that are read
	_ "image/jpeg"
	_ "image/png"
	"io"

	_ "golang.org/x/image/bmp" // likewise
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// maxFileBytes allows the largest picture, unpacked at 16 bits with alpha.
const maxFileBytes = 9 * limits.Pixels

// pngPixelsPerByte is one bit a pixel, at the best that deflate can do.
const pngPixelsPerByte = 8 * 1032

// Decode reads the first frame of a picture. It checks the size before decoding.
func Decode(r io.Reader) (p *picture.Picture, err error) {
	defer func() {
		if cause := recover(); cause != nil { // a decoder's fault on damaged input
			p, err = nil, fmt.Errorf("the picture is damaged: %v", cause)
		}
	}()
	var head bytes.Buffer
	r = io.LimitReader(r, maxFileBytes)
	config, format, err := image.DecodeConfig(io.TeeReader(r, &head))
	if err != nil {
		return nil, undecodable(err)
	}
	if err := picture.CheckSides(config.Width, config.Height); err != nil {
		return nil, err
	}
	if _, err := head.ReadFrom(r); err != nil {
		return nil, err
	}
	if format == "png" && config.Width*config.Height > pngPixelsPerByte*head.Len() {
		return nil, fmt.Errorf("the picture claims %dx%d pixels, which its %d bytes cannot hold", config.Width, config.Height, head.Len())
	}
	decoded, _, err := image.Decode(bytes.NewReader(head.Bytes()))
	if err != nil {
		return nil, undecodable(err)
	}
	return picture.FromDecoded(decoded, format, config).Turned(orientation(head.Bytes())), nil
}

// Read decodes a file, or standard input.
func Read(path string, stdin io.Reader) (*picture.Picture, error) {
	s, err := source.Open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Format != source.Picture {
		return nil, errors.New("it is not a picture: want PNG, JPEG, GIF, BMP, TIFF or WebP")
	}
	return Decode(s)
}

// Size reads only the header of a regular file's picture. It is 0 by 0 for anything else.
func Size(path string) (width, height int) {
	if !source.CanReread(path) {
		return 0, 0
	}
	s, err := source.Open(path, nil)
	if err != nil {
		return 0, 0
	}
	defer s.Close()
	config, _, _ := image.DecodeConfig(s)
	return config.Width, config.Height
}

func undecodable(cause error) error {
	// Not wrapped: a decoder's io.EOF must not pass for the end of the input.
	return fmt.Errorf("the picture is damaged, cut short or of a kind that is not supported: %s", cause.Error())
}
