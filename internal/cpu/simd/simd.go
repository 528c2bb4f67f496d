// Package simd holds the cpu back end's inner loops. Each is plain Go, and has twins in
// AVX2, AVX-512 and NEON that replace it where the processor allows; -tags purego leaves the twins out.
//
// The assembly checks no bounds. The first slice sets the length, unless a comment says otherwise.
package simd

//go:generate go run -C ../../../tools/genasm . ../../internal/cpu/simd

// The routines. Each one's comment is at its Go version.
var (
	Scores                    = scores
	ScoresAlone               = scores // need not set the hits, which on narrow rows take a fifth of the time
	WideSquaredDistance       = wideSquaredDistance
	RoundScaled               = roundScaled
	ByteScores                = byteScores
	SmallByteScores           = smallByteScores
	RootGaps                  = rootGaps
	Prefetch                  = prefetch
	Farthest                  = farthest
	AddRows                   = addRows
	AddMoments                = addMoments
	WeightedSum               = weightedSum
	Decay                     = decay
	ReLU                      = relu
	Sigmoid                   = sigmoid
	Tanh                      = tanh
	ReLUSlope                 = reluSlope
	SigmoidSlope              = sigmoidSlope
	TanhSlope                 = tanhSlope
	Add                       = add
	AddProduct                = addProduct
	Descend                   = descend
	Momentum                  = momentum
	Adam                      = adam
	RPROP                     = rprop
	Panel                     = panel
	FourPanels                = fourPanels
	SquaredDistances          = squaredDistances
	Least                     = least
	LeastTwo                  = leastTwo
	LeastTwoOfColumns         = leastTwoOfColumns
	BitsBelow                 = bitsBelow
	FirstBelow                = firstBelow
	SumDecays                 = sumDecays
	Spread                    = spread
	LaneDots                  = laneDots
	LaneOuter                 = laneOuter
	LaneSoftmax               = laneSoftmax
	SquaredError              = squaredError
	Affine                    = affine
	Band                      = band
	Slide                     = slide
	Moments                   = moments
	AbsoluteDistances         = absoluteDistances
	Pull                      = pull
	FirstResonant             = firstResonant
	ToGrid                    = toGrid
	Scale                     = scale
	Accumulate                = accumulate
	TopBytes                  = topBytes
	NearGroups                = nearGroups
	Levels                    = levels
	SquaredDistancesWithGaps  = squaredDistancesWithGaps
	AbsoluteDistancesWithGaps = absoluteDistancesWithGaps
	SquaredDistancesOfFour    = squaredDistancesOfFour
	AbsoluteDistancesOfFour   = absoluteDistancesOfFour
	SquaredDistancesOfTile    = squaredDistancesOfTile
	AbsoluteDistancesOfTile   = absoluteDistancesOfTile
	SquaredDistancesOfBoxes   = squaredDistancesOfBoxes
	AbsoluteDistancesOfBoxes  = absoluteDistancesOfBoxes
)
