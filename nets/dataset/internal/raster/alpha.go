package raster

import (
	"image"
	"math"

	"github.com/vkann/vkann/internal/gdal"
)

// ClaimAlpha takes as data each band that is marked as alpha but holds measurements, and lists them. GDAL marks the
// fourth of four bytes so unless it is told otherwise, and that is often near infrared.
func (r *Raster) ClaimAlpha() (claimed []int, _ error) {
	for i, band := range r.Bands {
		if band.Role != gdal.Alpha || band.Premultiplied || len(r.Bands) == 1 {
			continue
		}
		counts, err := r.sampleVisible(i)
		if err != nil {
			return nil, err
		}
		if len(counts) > 1 && !mostlyOpaque(counts) {
			r.Bands[i].Role, claimed = gdal.Undefined, append(claimed, i) // which the file's own list shares
		}
	}
	return claimed, nil
}

// IsTransparency reports whether a band is marked as alpha, and plainly is that.
func (r *Raster) IsTransparency(band int) (bool, error) {
	if r.Bands[band].Role != gdal.Alpha {
		return false, nil
	}
	counts, err := r.sampleVisible(band)
	return mostlyOpaque(counts), err
}

func mostlyOpaque(counts map[float32]int) bool {
	total := 0
	for _, count := range counts {
		total += count
	}
	return total > 0 && 2*max(counts[1], counts[math.MaxUint8], counts[math.MaxInt16], counts[math.MaxUint16]) >= total
}

// sampleVisible counts a band's values other than 0, in small squares that are spread over the raster.
func (r *Raster) sampleVisible(band int) (map[float32]int, error) {
	const squaresAcross, side = 5, 64
	from, counts, values := r.origins[band], map[float32]int{}, make([]float32, side*side)
	for i := range squaresAcross * squaresAcross {
		middle := image.Pt(r.Size.X/squaresAcross*(i%squaresAcross), r.Size.Y/squaresAcross*(i/squaresAcross)).Add(r.Size.Div(2 * squaresAcross))
		square := image.Rectangle{Min: middle, Max: middle}.Inset(-side / 2).Intersect(image.Rectangle{Max: r.Size})
		if err := gdal.Read(from.file, square, []int{from.band}, values); err != nil {
			return nil, errDamaged(square, err)
		}
		for _, v := range values[:square.Dx()*square.Dy()] {
			if v > 0 || v < 0 {
				counts[v]++
			}
		}
	}
	return counts, nil
}
