package dataset_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func TestReadImageRoundsTo8BitsAndTurnsAPhotograph(t *testing.T) {
	deep, file := image.NewNRGBA64(image.Rect(0, 0, 2, 1)), new(bytes.Buffer)
	deep.SetNRGBA64(0, 0, color.NRGBA64{R: 0xffff, G: 10*257 + 129, B: 10*257 + 128, A: 0xffff})
	expect.Must(0, png.Encode(file, deep))
	m := expect.Must(dataset.ReadImage("-", file))
	expect.Equal(t, []any{m.Rect, m.Pix}, []any{deep.Rect, []uint8{255, 11, 10, 255, 0, 0, 0, 0}})

	const folder = "../../testdata/pictures/"
	upright, turned := expect.Must(dataset.ReadImage(folder+"patches.png", nil)), expect.Must(dataset.ReadImage(folder+"patches-exif6.jpg", nil))
	expect.Equal(t, turned.Rect, upright.Rect)
	expect.Equal(t, dataset.ImagePixels(folder+"patches-exif6.jpg"), upright.Rect.Dx()*upright.Rect.Dy())
	got, want := turned.NRGBAAt(2, 2), upright.NRGBAAt(2, 2)
	expect.Within(t, 8, []float32{float32(got.R), float32(got.G), float32(got.B)}, float32(want.R), float32(want.G), float32(want.B))

	_, err := dataset.ReadImage("-", strings.NewReader("1,2\n"))
	expect.Refused(t, err, "standard input: it is not a picture")
	_, err = dataset.ReadImage("absent.png", nil)
	expect.Refused(t, err, "absent.png: ")
}
