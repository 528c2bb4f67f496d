//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	Vector, Name = true, "AVX2"
	Decay, ReLU, Sigmoid, Tanh = decayAVX2, reluAVX2, sigmoidAVX2, tanhAVX2
	ReLUSlope, SigmoidSlope, TanhSlope = reluSlopeAVX2, sigmoidSlopeAVX2, tanhSlopeAVX2
	Add, AddProduct = addAVX2, addProductAVX2
	Descend, Momentum, Adam, RPROP = descendAVX2, momentumAVX2, adamAVX2, rpropAVX2
	Panel = panelAVX2
	SquaredDistances = squaredDistancesAVX2
	Least, FirstBelow, SumDecays = leastAVX2, firstBelowAVX2, sumDecaysAVX2
	Spread, LaneDots, LaneOuter = spreadAVX2, laneDotsAVX2, laneOuterAVX2
	LaneSoftmax, SquaredError, Affine = laneSoftmaxAVX2, squaredErrorAVX2, affineAVX2
	Band, Slide, Moments = bandAVX2, slideAVX2, momentsAVX2
	AbsoluteDistances, Pull = absoluteDistancesAVX2, pullAVX2
	FirstResonant, ToGrid, Scale = firstResonantAVX2, toGridAVX2, scaleAVX2
	NearGroups, Levels = nearGroupsAVX2, levelsAVX2
	SquaredDistancesOfFour, AbsoluteDistancesOfFour = squaredDistancesOfFourAVX2, absoluteDistancesOfFourAVX2
}
