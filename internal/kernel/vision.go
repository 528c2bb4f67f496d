package kernel

import (
	"context"
	"encoding/binary"
	"math"
)

// Frame is a picture, row after row, with 4 bytes for each pixel: red, green, blue and one that is not used.
type Frame struct {
	Width, Height int
	Pixels        []byte
}

// Rows returns the bytes of the rows from up to to.
func (f Frame) Rows(from, to int) []byte { return f.Pixels[4*from*f.Width : 4*to*f.Width] }

// A pixel's window features are the means of red, green and blue over the 7×7 pixels around it, with the
// picture's edges repeated; their sample standard deviations; and the sum of the pixel's own three.
const (
	WindowFeatures = 7
	WindowReach    = 3
)

// The widest frame, and the most pixels that an object can be located among.
const (
	MaxFrameWidth    = 1 << 20
	MaxLocatedPixels = 1 << 25
)

// PixelNets are small nets that vote on a pixel. They take its 3 bands or its window features, unscaled.
type PixelNets struct {
	Layers
	Weights []float32
}

// MaxSmallLayers is the depth up to which a shader can unroll a net.
const MaxSmallLayers = 4

// Small reports whether so many such nets can be PixelNets.
func (l Layers) Small(nets int) bool {
	return l.Count() <= MaxSmallLayers && l.Parameters() <= 256 && nets*Stride(l.Parameters()) <= 4096
}

// PixelClass is a pixel's likeliest class, and its probability.
type PixelClass struct {
	Class      int32
	Confidence float32
}

// Spot is where an object is. It is absent if its confidence is under a half.
type Spot struct{ X, Y, Confidence float32 }

// Vision works on frames, and keeps its buffers from one to the next. Classify and Track need it to have nets.
type Vision interface {
	// Windows gives the features of each pixel in the rows from up to to, without padding.
	Windows(ctx context.Context, frame Frame, from, to int, features []float32) error
	Classify(ctx context.Context, frame Frame, classes []PixelClass) error
	// Track is Locate on one class's probabilities.
	Track(ctx context.Context, frame Frame, class, reach int) (Spot, error)
	// Locate is as the function [Locate].
	Locate(ctx context.Context, levels Levels, reach int) (Spot, error)
	Close()
}

// Levels has each pixel's probability of being the object, as a [Level].
type Levels struct {
	Width, Height int
	Values        []uint8
}

// Level puts a probability on a scale of whole numbers, whose sums are exact.
func Level(p float32) uint8 { return uint8(255*p + 0.5) }

const likely = 128

func (l Levels) at(x, y int) int {
	if x < 0 || y < 0 || x >= l.Width || y >= l.Height {
		return 0
	}
	return int(l.Values[y*l.Width+x])
}

// Locate starts at the likely pixel with the highest mean level within reach, which is the confidence. A window
// then moves to the centre of mass of the likely pixels in it, and takes a size to suit them, a dozen times.
func Locate(l Levels, reach int) Spot {
	var peak, x, y int
	for pixel := 0; pixel < len(l.Values); pixel++ {
		for pixel+8 < len(l.Values) && binary.LittleEndian.Uint64(l.Values[pixel:])&(likely*0x0101010101010101) == 0 {
			pixel += 8
		}
		if l.Values[pixel] < likely {
			continue
		}
		sum, column, row := 0, pixel%l.Width, pixel/l.Width
		for dy := -reach; dy <= reach; dy++ {
			for dx := -reach; dx <= reach; dx++ {
				sum += l.at(column+dx, row+dy)
			}
		}
		if sum > peak {
			peak, x, y = sum, column, row
		}
	}
	spot := Spot{float32(x), float32(y), float32(peak) / float32(255*(2*reach+1)*(2*reach+1))}
	for turn, radius := 0, reach+2; turn < 12; turn++ {
		step := (radius + 31) / 32 // a large window is sampled
		steps, across, down, mass, count := radius/step, 0, 0, 0, 0
		for dy := -steps; dy <= steps; dy++ {
			for dx := -steps; dx <= steps; dx++ {
				if level := l.at(x+step*dx, y+step*dy); level >= likely {
					across, down, mass, count = across+level*dx, down+level*dy, mass+level, count+1
				}
			}
		}
		if mass == 0 {
			break
		}
		move := func(at *int, moment int) float32 {
			exact := float32(*at) + float32(step)*float32(moment)/float32(mass)
			*at += step * ((2*(moment+steps*mass)+mass)/(2*mass) - steps) // rounded, in whole numbers
			return exact
		}
		spot.X, spot.Y = move(&x, across), move(&y, down)
		radius = min(max(l.Width, l.Height), 2+step*int(math.Sqrt(float64(3*count/4))))
	}
	return spot
}
