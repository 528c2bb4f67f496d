package cpu

import (
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

const reach = kernel.WindowReach

// slidingWindow computes window features for one row of pixels after another, tileRows pixels at a time.
type slidingWindow struct {
	width         int
	windows       bool
	sums, squares [3][]int32 // over 7 rows, for each band and column, with the edge columns repeated
	black         []byte
	// features has a cell of tileRows values for each feature, and then a cell of ones for the biases.
	features, spare []float32
}

func newSlidingWindow(width, features int) *slidingWindow {
	s := &slidingWindow{width: width, windows: features == kernel.WindowFeatures, black: make([]byte, 4*width)}
	s.features, s.spare = withOnes(features), make([]float32, tileRows)
	for band := range s.sums {
		s.sums[band], s.squares[band] = make([]int32, width+2*reach), make([]int32, width+2*reach)
	}
	return s
}

// withOnes allocates cells of tileRows lanes, and a last cell of ones for the biases.
func withOnes(cells int) []float32 {
	values := make([]float32, (cells+1)*tileRows)
	simd.Spread(values[cells*tileRows:], ones.values)
	return values
}

// walk fills the features for each run of pixels in rows [from, to), and calls use with the index of the run's first pixel.
func (s *slidingWindow) walk(f kernel.Frame, from, to int, use func(pixel, count int)) {
	row := func(y int) []byte {
		y = max(0, min(f.Height-1, y))
		return f.Rows(y, y+1)
	}
	for band := range s.sums {
		clear(s.sums[band])
		clear(s.squares[band])
	}
	for y := from - reach - 1; y < from+reach; y++ {
		s.slide(row(y), s.black)
	}
	for y := from; y < to; y++ {
		s.slide(row(y+reach), row(y-reach-1))
		for x := 0; x < s.width; x += tileRows {
			count := min(tileRows, s.width-x)
			s.fill(row(y)[4*x:], x, count)
			use(y*s.width+x, count)
		}
	}
}

func (s *slidingWindow) slide(entering, leaving []byte) {
	for band := 0; s.windows && band < 3; band++ {
		simd.Slide(s.sums[band][reach:][:s.width], s.squares[band][reach:], entering, leaving, int32(8*band))
		for _, columns := range [...][]int32{s.sums[band], s.squares[band]} {
			for i := range reach {
				columns[i], columns[reach+s.width+i] = columns[reach], columns[reach+s.width-1]
			}
		}
	}
}

func (s *slidingWindow) fill(pixels []byte, x, count int) {
	cell := func(i int) []float32 { return s.features[i*tileRows:][:count] }
	for band := range 3 {
		switch {
		case !s.windows:
			simd.Band(cell(band), pixels, int32(8*band))
			continue
		case band == 0:
			simd.Band(cell(6), pixels, 0)
		default:
			simd.Band(s.spare[:count], pixels, int32(8*band))
			simd.Add(cell(6), s.spare)
		}
		simd.Moments(cell(band), cell(3+band), s.sums[band][x:], s.squares[band][x:])
	}
}
