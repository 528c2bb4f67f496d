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

// ImagePixels counts a picture's pixels from its file's header. It is 0 for any other file, and for a pipe.
func ImagePixels(path string) int {
	width, height := imagefile.Size(path)
	return width * height
}
