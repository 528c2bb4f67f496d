package cpu

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// moments are the sums over some of a window's values. In float64 they keep the digits that the variance cancels.
type moments struct{ count, sum, squares float64 }

// BandWindows adds up each column of a window, and then the columns, so that a pixel's sums do not depend on its place in the patch.
func (v *vision) BandWindows(ctx context.Context, p kernel.Patch, features []float32) error {
	defer v.clock.Computing()()
	const side = 2*kernel.WindowReach + 1
	rowValues, size := p.RowValues(), p.Features()
	return parallel.With(ctx, p.Height, 4*side*rowValues, func() []moments { return make([]moments, rowValues) }, func(columns []moments, y int) {
		clear(columns)
		for row := range side {
			for i, v := range p.Values[(y+row)*rowValues:][:len(columns)] {
				if c, wide := &columns[i], float64(v); v != kernel.Gap {
					c.count, c.sum, c.squares = c.count+1, c.sum+wide, c.squares+wide*wide
				}
			}
		}
		for x := range p.Width {
			centre := p.Values[(y+kernel.WindowReach)*rowValues+(x+kernel.WindowReach)*p.Bands:][:p.Bands]
			pixelWindow(columns[x*p.Bands:][:side*p.Bands], centre, features[(y*p.Width+x)*size:][:size])
		}
	})
}

func pixelWindow(columns []moments, centre, features []float32) {
	if centre[0] == kernel.Gap {
		clear(features)
		return
	}
	bands, total := len(centre), 0.0
	for band, v := range centre {
		var m moments
		for i := band; i < len(columns); i += bands {
			m = moments{m.count + columns[i].count, m.sum + columns[i].sum, m.squares + columns[i].squares}
		}
		mean := m.sum / m.count
		features[band], total = float32(mean), total+float64(v)
		features[bands+band] = float32(math.Sqrt(max(0, m.squares-float64(mean*m.sum)) / max(1, m.count-1)))
	}
	features[2*bands] = float32(total)
}
