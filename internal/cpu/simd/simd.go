// Package simd holds the cpu back end's inner loops. Each is plain Go, and has twins in
// AVX2 and NEON that replace it where the processor allows; -tags purego leaves the twins out.
//
// The assembly checks no bounds. The first slice sets the length, unless a comment says otherwise.
package simd

//go:generate go run -C ../../../tools/genasm . ../../internal/cpu/simd

// Vector is set if the twins are in use.
var Vector bool

// Instructions names what the routines are in.
var Instructions = "plain Go"

// WideScores is set if Scores uses AVX-512, and so takes about half the time.
var WideScores bool

// The routines. Each one's comment is at its Go version.
var (
	Scores                    = scores
	WideSquaredDistance       = wideSquaredDistance
	RoundScaled               = roundScaled
	AddWide                   = addWide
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
	SquaredDistances          = squaredDistances
	Least                     = least
	LeastTwo                  = leastTwo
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
