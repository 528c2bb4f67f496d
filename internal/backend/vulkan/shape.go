package vulkan

import "github.com/vkann/vkann/vk"

// shape sizes the kernels for a class of device.
type shape struct {
	lanes         int // invocations in a workgroup, where nothing else matters
	reducePerLane int // entries that a lane of a reduction reads

	classifyQuads int // the quads of patterns that an invocation of art_classify or som_search aims to hold
	classifyRows  int // and the most patterns
	searchRows    int // patterns in an art_search workgroup
	searchLanes   int // categories in it at once
	searchGroups  int // workgroups that fill the device
	learnLanes    int // the largest block of patterns

	stepGroups int // the most workgroups, where the loops allow, in a dispatch of an online SOM step
}

// On a software device loads and barriers cost, and arithmetic is nearly free.
var softwareShape = shape{
	lanes: 64, reducePerLane: 64,
	classifyQuads: 32, classifyRows: 8, searchRows: 8, searchLanes: 1, searchGroups: 4, learnLanes: 64,
	stepGroups: 2,
}

// A GPU wants many light invocations.
func gpuShape(limits vk.Limits) shape {
	widest := min(limits.Invocations, limits.WorkgroupSize[0])
	return shape{
		lanes: 128, reducePerLane: 8,
		classifyQuads: 8, classifyRows: 2, searchRows: 4, searchLanes: 32, searchGroups: 512, learnLanes: min(512, widest),
		stepGroups: 512,
	}
}

const (
	// maxLoopTurns bounds the turns of all of an invocation's loops together:
	// Mesa 22.3's lavapipe silently ends loops after 65,535.
	maxLoopTurns = 60_000
	// chunkBytes bounds the input on the device at once, well inside any binding.
	chunkBytes = 8 << 20
	// maxRegisterQuads is the widest pattern that a kernel holds in registers.
	maxRegisterQuads = 16
	// windowBytes is the size of the uniform buffer that such a kernel reads weights from.
	windowBytes = 16 << 10
)

// rowsInRegisters is the number of patterns that an invocation of such a kernel holds.
func (s shape) rowsInRegisters(quads int) int {
	return max(1, min(s.classifyRows, s.classifyQuads/quads))
}
