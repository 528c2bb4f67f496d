package kernel

import "context"

// Frame is a picture, row after row, with 4 bytes for each pixel: red, green, blue and one that is not used.
type Frame struct {
	Width, Height int
	Pixels        []byte
}

// Rows returns the bytes of rows [from, to).
func (f Frame) Rows(from, to int) []byte { return f.Pixels[4*from*f.Width : 4*to*f.Width] }

// A pixel's window features are the means of red, green and blue over the 7×7 pixels around it, with the
// picture's edges repeated; their sample standard deviations; and the sum of the pixel's own three.
const (
	WindowFeatures = 7
	WindowReach    = 3
)

// Patch is a part of a raster: Width × Height pixels with a margin of WindowReach on every side, row after row, each with its
// bands. A pixel without data has Gap in every band, and features of 0. Any other's are each band's mean over the pixels
// of its window that have data; their sample standard deviations, which are 0 for a lone pixel; and the sum of its own bands.
type Patch struct {
	Width, Height, Bands int
	Values               []float32
}

// RowValues is the length of a row, with its margins.
func (p Patch) RowValues() int { return (p.Width + 2*WindowReach) * p.Bands }

// Features is how many a pixel has.
func (p Patch) Features() int { return 2*p.Bands + 1 }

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

// Small reports whether an ensemble of this many nets is small enough to be PixelNets.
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
	// Windows gives the features of each pixel in rows [from, to), without padding.
	Windows(ctx context.Context, frame Frame, from, to int, features []float32) error
	// BandWindows gives the features of each pixel inside a patch's margin, without padding.
	BandWindows(ctx context.Context, patch Patch, features []float32) error
	Classify(ctx context.Context, frame Frame, classes []PixelClass) error
	// Track is Locate on one class's probabilities.
	Track(ctx context.Context, frame Frame, class, reach int) (Spot, error)
	// Locate is a mean shift over the pixels with a level of 128 or more. It starts at the first of them with the
	// highest mean level within reach, which is the confidence, and with a square window of radius reach + 2. Twelve
	// times, the window is sampled at a step of ⌈radius/32⌉, moves by whole steps to the sample nearest to their
	// centre of mass, and takes the radius 2 + step·⌊√(¾ of their number)⌋, up to the picture's longer side.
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
