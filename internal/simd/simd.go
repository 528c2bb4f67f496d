// Package simd holds the cpu back end's inner loops. Each is plain Go, and has a twin in
// AVX2 that replaces it where the processor allows; -tags purego leaves the twins out.
//
// The assembly checks no bounds. The first slice sets the length, unless a comment says otherwise.
package simd

//go:generate go run -C ../../tools/genasm . -out ../../internal/simd/avx2_amd64.s -stubs ../../internal/simd/avx2_amd64.go -pkg simd

// Vector is set if the twins are in use, and Name says which routines are.
var Vector, Name = false, "plain Go"

// The routines. Each one's comment is at its Go version.
var (
	Decay, ReLU, Sigmoid, Tanh                      = decay, relu, sigmoid, tanh
	ReLUSlope, SigmoidSlope, TanhSlope              = reluSlope, sigmoidSlope, tanhSlope
	Add, AddProduct                                 = add, addProduct
	Descend, Momentum, Adam, RPROP                  = descend, momentum, adam, rprop
	Panel                                           = panel
	SquaredDistances                                = squaredDistances
	Least, FirstBelow, SumDecays                    = least, firstBelow, sumDecays
	Spread, LaneDots, LaneOuter                     = spread, laneDots, laneOuter
	LaneSoftmax, SquaredError, Affine               = laneSoftmax, squaredError, affine
	Band, Slide, Moments                            = band, slide, moments
	AbsoluteDistances, Pull                         = absoluteDistances, pull
	FirstResonant, ToGrid, Scale                    = firstResonant, toGrid, scale
	NearGroups, Levels                              = nearGroups, levels
	SquaredDistancesOfFour, AbsoluteDistancesOfFour = squaredDistancesOfFour, absoluteDistancesOfFour
)
