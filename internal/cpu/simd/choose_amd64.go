//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	Vector = true
	Scores, WideScores = scoresAVX2, cpu.X86.HasAVX512 && cpu.X86.HasAVX512VNNI
	if WideScores {
		Scores = scoresAVX512
	}
	WideSquaredDistance = wideSquaredDistanceAVX2
	WeightedSum = weightedSumAVX2
	Decay = decayAVX2
	ReLU = reluAVX2
	Sigmoid = sigmoidAVX2
	Tanh = tanhAVX2
	ReLUSlope = reluSlopeAVX2
	SigmoidSlope = sigmoidSlopeAVX2
	TanhSlope = tanhSlopeAVX2
	Add = addAVX2
	AddProduct = addProductAVX2
	Descend = descendAVX2
	Momentum = momentumAVX2
	Adam = adamAVX2
	RPROP = rpropAVX2
	Panel = panelAVX2
	SquaredDistances = squaredDistancesAVX2
	Least = leastAVX2
	FirstBelow = firstBelowAVX2
	SumDecays = sumDecaysAVX2
	Spread = spreadAVX2
	LaneDots = laneDotsAVX2
	LaneOuter = laneOuterAVX2
	LaneSoftmax = laneSoftmaxAVX2
	SquaredError = squaredErrorAVX2
	Affine = affineAVX2
	Band = bandAVX2
	Slide = slideAVX2
	Moments = momentsAVX2
	AbsoluteDistances = absoluteDistancesAVX2
	Pull = pullAVX2
	FirstResonant = firstResonantAVX2
	ToGrid = toGridAVX2
	Scale = scaleAVX2
	NearGroups = nearGroupsAVX2
	Levels = levelsAVX2
	SquaredDistancesOfFour = squaredDistancesOfFourAVX2
	AbsoluteDistancesOfFour = absoluteDistancesOfFourAVX2
	SquaredDistancesOfTile = squaredDistancesOfTileAVX2
	AbsoluteDistancesOfTile = absoluteDistancesOfTileAVX2
	SquaredDistancesOfBoxes = squaredDistancesOfBoxesAVX2
	AbsoluteDistancesOfBoxes = absoluteDistancesOfBoxesAVX2
}
