package vulkan

import (
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// shape sizes the kernels for a class of device.
type shape struct {
	lanes         int // invocations in a workgroup, where nothing else matters
	reducePerLane int // entries that a lane of a reduction reads

	classifyQuads int // the quads of patterns that an invocation of art_classify aims to hold
	classifyRows  int // and the most patterns
	classifyLeast int // the fewest patterns in a workgroup of art_classify, if few patterns would not fill the device
	searchRows    int // patterns in an art_search workgroup
	searchLanes   int // categories in it at once
	searchGroups  int // workgroups that fill the device
	learnLanes    int // the largest block of patterns

	stepGroups int // the most workgroups, where the loops allow, in a dispatch of an online SOM step
	unitLanes  int // the most lanes that share a unit in it
	loneLanes  int // in the one workgroup that trains a small map

	scanTiles             bool // prefers scan_tiles.glsl to scan.glsl
	scanGroups            int  // workgroups of either that fill the device
	segmentRows           int  // the stored rows that a workgroup of a Parzen scan reads
	scanHeld              int  // the queries in an invocation of scan.glsl, if they have up to four quads
	scanTile              int  // the rows that scan.glsl reads at once, if they are wide
	blockRows             int  // that repay a block of their own in a search's first pass
	fewRows               int  // up to which a few blocks with long lists cost less than many blocks with short ones
	tileHeld              int  // the queries in an invocation of scan_tiles.glsl
	maxPicked             int  // the greatest k whose candidates nearest_pick sorts in registers
	listWords             int  // about the most that a search's first pass writes
	rankLanes, rankGroups int  // of a dispatch of nearest_rank

	minGroups  int // in a part of a long dispatch, where the budget allows
	fullGroups int // GEMM workgroups that keep the device busy
	gemm       gemmShape

	netLanes, teamLanes int // in a workgroup of mlp_invocation, and of mlp_workgroup
	// The most parameters that a lane of each should hold.
	invocationParameters, laneParameters int
	// These say whether to prefer a scheme to those after it.
	suitsInvocations, suitsWorkgroups func(kernel.MLPTraining) bool
	windowRows                        int // that an invocation of window.glsl slides its window over
}

// On a software device loads and barriers are slow, and arithmetic is nearly free.
var softwareShape = shape{
	lanes: 64, reducePerLane: 64,
	classifyQuads: 32, classifyRows: 8, classifyLeast: 512, searchRows: 8, searchLanes: 1, searchGroups: 4, learnLanes: 64,
	stepGroups: 2, unitLanes: 1, loneLanes: 8,
	scanGroups: 4, segmentRows: 2048, scanHeld: 8, scanTile: 16, blockRows: 512, fewRows: 1 << 11, maxPicked: 24, listWords: 1 << 21, rankLanes: 8, rankGroups: 256,
	minGroups: 2, fullGroups: 4, gemm: softwareGEMM,
	netLanes: 8, teamLanes: 8, invocationParameters: maxRegisterParameters, laneParameters: 32, windowRows: 32,
	suitsInvocations: func(kernel.MLPTraining) bool { return true },
	suitsWorkgroups:  func(t kernel.MLPTraining) bool { return t.Nets*t.Batch*t.Parameters() < 1<<12 },
}

// A GPU is fastest with many invocations that each use few registers.
func gpuShape(limits vk.Limits, multiprocessors int) shape {
	full := 2 * max(multiprocessors, 32) // a small GPU still wants several workgroups on each
	widest := min(limits.Invocations, limits.WorkgroupSize[0])
	return shape{
		lanes: 128, reducePerLane: 8,
		classifyQuads: 8, classifyRows: 2, classifyLeast: 32, searchRows: 4, searchLanes: 32, searchGroups: 2 * full, learnLanes: min(512, widest),
		stepGroups: 2 * full, unitLanes: 32, loneLanes: 1 << (bits.Len(uint(min(512, widest))) - 1),
		scanTiles: true, scanGroups: 2 * full, segmentRows: 256, scanHeld: 2, scanTile: 4, blockRows: 32, fewRows: 1 << 11, maxPicked: 24, tileHeld: 8, listWords: 1 << 24,
		rankLanes: 64, rankGroups: 4 * full,
		minGroups: full, fullGroups: full, gemm: gpuGEMM(limits, 1024),
		netLanes: 32, teamLanes: 128, invocationParameters: maxRegisterParameters, laneParameters: 32, windowRows: 4,
		suitsInvocations: func(t kernel.MLPTraining) bool { return t.Parameters() <= 48 && (t.Batch <= 2 || t.Nets >= 1<<13) },
		suitsWorkgroups:  func(t kernel.MLPTraining) bool { return t.Nets >= 64 || t.Batch*t.Parameters() <= 1<<18 },
	}
}

// forIntel fits a GPU's shape to 128 registers for each lane, where others have 256.
func (s shape) forIntel(limits vk.Limits) shape {
	s.tileHeld, s.maxPicked, s.gemm = 4, 11, gpuGEMM(limits, 256)
	s.invocationParameters, s.laneParameters = 20, 8
	return s
}

const (
	// maxLoopIterations bounds the iterations of all of an invocation's loops together:
	// Mesa 22.3's lavapipe silently ends loops after 65,535.
	maxLoopIterations = 60_000
	// chunkBytes bounds the input on the device at once, well inside any binding.
	chunkBytes = 8 << 20
	// maxBlockValues keeps an index well inside 32 bits, and an allocation modest.
	maxBlockValues = 1 << 26
	// maxRegisterQuads is the widest pattern that a kernel holds in registers.
	maxRegisterQuads = 16
	// uniformBytes is the size of the uniform buffer that such a kernel reads weights from.
	uniformBytes = 16 << 10
)

// spread halves a workgroup's share of some items, down to the least, until they fill the device.
func (s shape) spread(items, share, least int) int {
	for share >= 2*least && ceilDiv(items, share) < s.fullGroups {
		share /= 2
	}
	return share
}

// rowsInRegisters is the number of patterns that an invocation of art_classify holds.
func (s shape) rowsInRegisters(quads int) int {
	return max(1, min(s.classifyRows, s.classifyQuads/quads))
}

// quadsPerIteration bounds one loop over a pattern's features; a kernel makes up to three.
func quadsPerIteration(quads int) int { return ceilDiv(quads, 1<<14) }

// quadIterations is the length of such a loop, with its entry and exit.
func quadIterations(quads int) int { return ceilDiv(quads, quadsPerIteration(quads)) + 2 }
