package picture

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestLinesEqualSinglePixelsInEveryOrientation(t *testing.T) {
	bounds, random := image.Rect(0, 0, 13, 7), rand.NewChaCha8([32]byte{})
	fill := func(planes ...[]byte) {
		for _, plane := range planes {
			_, _ = random.Read(plane)
		}
	}
	grey, rgba := image.NewGray(bounds), image.NewRGBA(bounds)
	fill(grey.Pix, rgba.Pix)
	for i := 3; i < len(rgba.Pix); i += 4 {
		rgba.Pix[i] = 255
	}
	all := []image.Image{grey, rgba, (*image.NRGBA)(rgba)}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		m := image.NewYCbCr(bounds, ratio)
		fill(m.Y, m.Cb, m.Cr)
		all = append(all, m)
	}
	for i, m := range all {
		for orientation := 1; orientation <= 8; orientation++ {
			t.Run(fmt.Sprint(i, orientation), func(t *testing.T) {
				p := FromDecoded(m, "", image.Config{Width: 13, Height: 7}).Turned(orientation)
				expect.Equal(t, p.line != nil, true)
				got, _ := p.Rows(1, p.Height, 3)
				p.line = nil
				want, _ := p.Rows(1, p.Height, 3)
				expect.Equal(t, got, want)
			})
		}
	}
}
