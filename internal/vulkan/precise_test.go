package vulkan

import (
	"encoding/binary"
	"io/fs"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/spirv"
)

// preciseOperations counts a module's operations that are marked NoContraction, and those of them that are inside a loop.
func preciseOperations(code []byte) (all, inLoops int) {
	const opDecorate, opLoopMerge, opLabel, noContraction, firstArithmetic, lastArithmetic = 71, 246, 248, 42, 126, 148
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(code[4*i:]) }
	marked, loopEnds := map[uint32]bool{}, map[uint32]bool{}
	for at := 5; 4*at < len(code); at += int(word(at) >> 16) {
		switch op := word(at) & 0xffff; {
		case op == opDecorate && word(at+2) == noContraction:
			marked[word(at+1)] = true
		case op == opLoopMerge:
			loopEnds[word(at+1)] = true
		case op == opLabel:
			delete(loopEnds, word(at+1))
		case op >= firstArithmetic && op <= lastArithmetic && marked[word(at+2)]:
			all, inLoops = all+1, inLoops+min(1, len(loopEnds))
		}
	}
	return all, inLoops
}

// tools/shaders.sh also tests the optimiser itself, on a loop that it unrolls.
func TestPreciseIsKeptAndStaysOutOfLoops(t *testing.T) {
	for _, file := range expect.Must(fs.Glob(spirv.Files, "*.spv")) {
		all, inLoops := preciseOperations(expect.Must(spirv.Files.ReadFile(file)))
		if inLoops > 0 || file == "matrix_scale.spv" && all < 6 {
			t.Errorf("%s has %d precise operations, and %d of them in loops", file, all, inLoops)
		}
	}
}
