// Package heat is the colour map of every chart. It stands apart from package colors, so that a model links nothing of gonum/plot.
package heat

import (
	"image/color"

	"gonum.org/v1/plot/palette/moreland"
)

var palette = moreland.ExtendedBlackBody().Palette(300).Colors()

// Color is perceptually uniform, from dark at 0 to light at 1. It leaves out black and white.
func Color(share float64) color.NRGBA {
	const skipped, used = 30, 235
	return color.NRGBAModel.Convert(palette[skipped+int(used*max(0, min(1, share)))]).(color.NRGBA)
}
