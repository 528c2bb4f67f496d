package pngfile

import (
	"bytes"
	"image/color"
	"image/png"
	"runtime"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// The decoder checks every chunk's CRC, and the joined Adler checksum.
func TestEveryTypeDecodesToItsPixels(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the tallest takes two rounds of strips
	palette := []color.NRGBA{{}, {R: 1, A: 255}, {G: 2, A: 9}, {B: 3, A: 255}, {R: 4, A: 255}}
	level := func(i, y int) byte { return byte((i*i/7 + 3*y) % len(palette)) }
	for _, p := range []Picture{
		{Width: 1, Height: 1, Type: RGB}, {Width: 700, Height: 1001, Type: RGB}, {Width: stripBytes/4 + 1, Height: 17, Type: RGBA},
		{Width: 1023, Height: 2048, Type: Grey}, {Width: 5, Height: 3, Type: Paletted, Palette: palette},
	} {
		p.Row = func(y int, pixels []byte) {
			for i := range pixels {
				pixels[i] = level(i, y)
			}
		}
		var file bytes.Buffer
		expect.Must(0, Encode(&file, p))
		decoded := expect.Must(png.Decode(&file))
		expect.Equal(t, [2]int{decoded.Bounds().Dx(), decoded.Bounds().Dy()}, [2]int{p.Width, p.Height})
		for i := p.Width*p.Height - 1; i >= 0; i -= 1 + i/5000 {
			x, y := i%p.Width, i/p.Width
			band := func(b int) byte { return level(x*p.Type.PixelBytes()+b, y) }
			want := map[ColorType]color.NRGBA{
				Grey: {R: band(0), G: band(0), B: band(0), A: 255}, Paletted: palette[band(0)],
				RGB: {R: band(0), G: band(1), B: band(2), A: 255}, RGBA: {R: band(0), G: band(1), B: band(2), A: band(3)},
			}[p.Type]
			if got := color.NRGBAModel.Convert(decoded.At(x, y)); got != want {
				t.Fatalf("type %d, pixel %d, %d is %v, want %v", p.Type, x, y, got, want)
			}
		}
	}
}
