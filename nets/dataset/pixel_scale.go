package dataset

import (
	"math"

	"github.com/vkann/vkann/nets"
)

// pixelValues says which kinds of value an array's pixels have.
type pixelValues struct{ PastBytes, PastOne, Fractional bool }

func (r *Reader) hasPixels() bool {
	return r.schema.Pattern == nets.Pixel || r.schema.Pattern == nets.Image
}

func (r *Reader) observePixels(p *pixelValues, x nets.Matrix) {
	for i := 0; r.hasPixels() && !r.sawPicture && !r.wideValues && i < len(x.Values); i++ {
		if v := x.Values[i]; !isGap(v) {
			p.add(pixelValues{v < 0 || v > 255, v > 1, float64(v) != math.Trunc(float64(v))})
		}
	}
}

func (p *pixelValues) add(more pixelValues) {
	*p = pixelValues{p.PastBytes || more.PastBytes, p.PastOne || more.PastOne, p.Fractional || more.Fractional}
}

// pixelScale is 0 to 255, but for more than 8 bits, and for an array whose values are plainly on another scale.
func (r *Reader) pixelScale(p pixelValues) nets.Scale {
	if !r.hasPixels() || r.wideValues || !r.sawPicture && (p.PastBytes || p.Fractional && !p.PastOne) {
		return nets.Scale{}
	}
	return nets.Scale{Method: nets.Range, High: 255}
}
