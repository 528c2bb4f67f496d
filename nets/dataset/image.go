package dataset

import (
	"image"
	"io"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
)

// ReadImage decodes a picture file, turned as its EXIF data says and rounded to 8 bits a band. The path "-" reads stdin.
func ReadImage(path string, stdin io.Reader) (*image.NRGBA, error) {
	p, err := imagefile.Read(path, stdin)
	if err != nil {
		return nil, filename.Wrap(path, err)
	}
	return p.Bytes(nil), nil
}

// ReadDeepImage is [ReadImage] with 16 bits a band, for a model whose schema is SixteenBit.
func ReadDeepImage(path string, stdin io.Reader) (*image.NRGBA64, error) {
	p, err := imagefile.Read(path, stdin)
	if err != nil {
		return nil, filename.Wrap(path, err)
	}
	m := image.NewNRGBA64(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Width * p.Height {
		m.SetNRGBA64(i%p.Width, i/p.Width, p.At(i%p.Width, i/p.Width))
	}
	return m, nil
}

// ImagePixels counts the pixels of a picture or a raster from its file's header. It is 0 for any other file, and for a pipe.
func ImagePixels(path string) int {
	size := imagefile.ReadHeader(path).Size
	return size.X * size.Y
}

// OnlyGDALReads reports whether a file is a raster that is no ordinary picture. It is false for a pipe, and without GDAL.
func OnlyGDALReads(path string) bool {
	return imagefile.ReadHeader(path).NeedsGDAL
}

// IsPlainPicture reports whether a file is a picture without a place on Earth, so that [ReadImage] gives all there is to it.
func IsPlainPicture(path string) bool {
	header := imagefile.ReadHeader(path)
	return header.Bands > 0 && header.Place == nil && !header.NeedsGDAL
}
