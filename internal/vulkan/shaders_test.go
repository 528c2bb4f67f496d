//go:build vulkan

package vulkan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/spirv"
)

type declared interface {
	// structs gives the shader's name, and what is packed for its two kinds of constants.
	structs() (name string, constants, push []any)
}

func (name shader[Constants, Push]) structs() (string, []any, []any) {
	return string(name), []any{*new(Constants)}, []any{*new(Push)}
}

func (name streamShader[Constants, Push]) structs() (string, []any, []any) {
	return string(name), []any{streamConstants{}, *new(Constants)}, []any{streamPush{}, *new(Push)}
}

var allShaders = []declared{
	reduceSum, reduceExtreme,
	gemmRegisters, gemmShared, gemmSum,
	matrixFinite, matrixSummary, matrixLengths, matrixScale,
	artClassify, artSearch, artLearn, artDecide,
	somDirection, somOnline, somOnlineSubgroups, somMark, somGather, somMean, somSmooth, somGapsSplit, somGapsDivide,
	mlpGather, mlpAdvance, mlpMean, mlpJudge, mlpLoss, mlpUpdate, mlpKeep, mlpVote, mlpInvocation, mlpWorkgroup,
	nearestCentre, nearestRegisters, nearestTiles, nearestHalves, nearestCooperative, nearestPick, nearestLimit, nearestRank,
	parzenRegisters, parzenFar, parzenTiles, parzenMerge, parzenShare,
	windowBands, windowFeatures, windowNet, locatePeak, locateCentre,
	parzenMeanRegisters, parzenMeanFar, parzenMeanTiles, parzenMeanMerge,
	ceiling,
}

// member is one 32-bit constant. The offset of a specialisation constant is four times its id.
type member struct {
	offset     int
	name, kind string
}

// fold makes ROW_QUADS and rowQuads the same name.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// goMembers lists the fields as pack lays them out. In a block of push constants, SPIR-V has an integer for a bool.
func goMembers(structs []any, boolKind string) (members []member) {
	var add func(name string, t reflect.Type)
	add = func(name string, t reflect.Type) {
		kind := t.String()
		switch zero := reflect.Zero(t); {
		case t.Kind() == reflect.Struct:
			for field := range t.Fields() {
				if field.Anonymous {
					add(name, field.Type)
				} else {
					add(name+"."+fold(field.Name), field.Type)
				}
			}
			return
		case zero.CanInt(), zero.CanUint():
			kind = "int32"
		case zero.CanFloat():
			kind = "float32"
		case t.Kind() == reflect.Bool:
			kind = boolKind
		}
		members = append(members, member{4 * len(members), name, kind})
	}
	for _, s := range structs {
		add("", reflect.TypeOf(s))
	}
	return members
}

// instructions gives each opcode of a module, with its operands and then a 0, since a decoration may have no value.
func instructions(code []byte) iter.Seq2[uint32, []uint32] {
	return func(yield func(uint32, []uint32) bool) {
		words := make([]uint32, len(code)/4)
		copy(raw(words), code)
		for words = words[5:]; len(words) > 0; words = words[words[0]>>16:] {
			if !yield(words[0]&0xffff, append(slices.Clone(words[1:words[0]>>16]), 0)) {
				return
			}
		}
	}
}

// spirvMembers reads a module's specialisation constants and push constants.
func spirvMembers(code []byte) (constants, push []member) {
	// Numbers from the SPIR-V specification.
	const (
		opName, opMemberName, opTypeBool, opTypeInt, opTypeFloat, opTypeStruct, opTypePointer = 5, 6, 20, 21, 22, 30, 32
		opSpecConstantTrue, opSpecConstantFalse, opSpecConstant, opSpecConstantComposite      = 48, 49, 50, 51
		opVariable, opDecorate, opMemberDecorate                                              = 59, 71, 72
		specID, builtIn, offset, workgroupSize, classPushConstant                             = 1, 11, 35, 25, 9
	)
	type key [3]uint32 // an id, and a member's index or a decoration or both
	names, decorations := map[key]string{}, map[key]uint32{}
	kinds, fields, pointees := map[uint32]string{}, map[uint32][]uint32{}, map[uint32]uint32{}
	constantTypes := map[uint32]uint32{}
	text := func(words []uint32) string {
		name, _, _ := bytes.Cut(raw(words), []byte{0})
		return "." + fold(string(name))
	}
	var addPush func(name string, typeID, start uint32)
	addPush = func(name string, typeID, start uint32) {
		if fields[typeID] == nil {
			push = append(push, member{int(start), name, kinds[typeID]})
		}
		for i, field := range fields[typeID] {
			addPush(name+names[key{typeID, uint32(i), 1}], field, start+decorations[key{typeID, uint32(i), offset}])
		}
	}
	for op, o := range instructions(code) {
		switch op {
		case opName:
			names[key{o[0]}] = text(o[1:])
		case opMemberName:
			names[key{o[0], o[1], 1}] = text(o[2:])
		case opDecorate:
			decorations[key{o[0], math.MaxUint32, o[1]}] = o[2]
		case opMemberDecorate:
			decorations[key{o[0], o[1], o[2]}] = o[3]
		case opTypeBool:
			kinds[o[0]] = "bool"
		case opTypeInt:
			kinds[o[0]] = fmt.Sprint("int", o[1])
		case opTypeFloat:
			kinds[o[0]] = fmt.Sprint("float", o[1])
		case opTypeStruct:
			fields[o[0]] = o[1 : len(o)-1]
		case opTypePointer:
			pointees[o[0]] = o[2]
		case opSpecConstantTrue, opSpecConstantFalse, opSpecConstant:
			constantTypes[o[1]] = o[0]
		case opSpecConstantComposite:
			if decorations[key{o[1], math.MaxUint32, builtIn}] == workgroupSize {
				names[key{o[2]}], names[key{o[3]}] = ".localsizex", ".localsizey"
			}
		case opVariable:
			if o[2] == classPushConstant {
				addPush("", pointees[o[0]], 0)
			}
		}
	}
	for id, typeID := range constantTypes {
		constants = append(constants, member{4 * int(decorations[key{id, math.MaxUint32, specID}]), names[key{id}], kinds[typeID]})
	}
	slices.SortFunc(constants, func(a, b member) int { return a.offset - b.offset })
	return constants, push
}

// withNames compiles a shader again, since the embedded SPIR-V is stripped of names.
func withNames(t *testing.T, shader string) []byte {
	expect.Must(os.ReadFile("../../spirv/SHA256SUMS")) // so that a change in glsl/ ends the caching of the result
	compiler, source := "glslc", "../../glsl/"+shader+".comp"
	if bytes.Contains(expect.Must(os.ReadFile(source)), []byte("GL_KHR_cooperative_matrix")) {
		expect.Needs(t, "micromamba") // which installs a compiler that knows the extension
		folder := expect.Must(exec.Command("../../tools/newer-vulkan.sh").Output())
		compiler = strings.TrimSpace(string(folder)) + "/bin/glslc"
	}
	code, err := exec.Command(compiler, "--target-env=vulkan1.1", source, "-o", "-").Output()
	if err != nil {
		t.Fatalf("glslc on %s: %v", shader, err)
	}
	return code
}

func TestEachShadersConstantsMatchItsSPIRV(t *testing.T) {
	expect.Needs(t, "glslc")
	var files []string
	for _, s := range allShaders {
		name, constantStructs, pushStructs := s.structs()
		files = append(files, name+".spv")
		t.Run(name, func(t *testing.T) {
			compare := func(what string, inGo, inShader []member) {
				if !slices.Equal(inGo, inShader) {
					t.Errorf("the %s of %s:\n  Go has     %v\n  SPIR-V has %v", what, name, inGo, inShader)
				}
			}
			constants, push := spirvMembers(withNames(t, name))
			compare("specialisation constants", goMembers(constantStructs, "bool"), constants)
			inGo := goMembers(pushStructs, "int32")
			compare("push constants", inGo, push)

			_, embedded := spirvMembers(expect.Must(spirv.Files.ReadFile(name + ".spv")))
			for i := range inGo {
				inGo[i].name = ""
			}
			compare("embedded push constants", inGo, embedded)
		})
	}
	slices.Sort(files)
	expect.Equal(t, files, expect.Must(fs.Glob(spirv.Files, "*.spv")))
}

// MoltenVK joins a memory barrier to the barrier() after it, which then fences only the memory that the first one names.
func TestEveryMemoryBarrierFencesSharedMemory(t *testing.T) {
	const opConstant, opMemoryBarrier, workgroupMemory = 43, 225, 0x100
	barriers := 0
	for _, file := range expect.Must(fs.Glob(spirv.Files, "*.spv")) {
		constants := map[uint32]uint32{}
		for op, o := range instructions(expect.Must(spirv.Files.ReadFile(file))) {
			switch op {
			case opConstant:
				constants[o[1]] = o[2]
			case opMemoryBarrier:
				barriers++
				if constants[o[1]]&workgroupMemory == 0 {
					t.Errorf("%s has a memory barrier that leaves out shared memory; use groupMemoryBarrier()", file)
				}
			}
		}
	}
	if barriers == 0 {
		t.Error("no barrier was found")
	}
}

func TestPackGivesAWordForEachField(t *testing.T) {
	type inner struct{ on, off bool }
	type outer struct {
		signed int
		inner
		rate     float64
		unsigned uint8
	}
	got := pack(streamPush{firstGroup: 7}, outer{signed: -2, inner: inner{on: true, off: false}, rate: 0.5, unsigned: 200})
	expect.Equal(t, got, expect.Must(binary.Append(nil, binary.NativeEndian, []uint32{7, 0xfffffffe, 1, 0, 0x3f000000, 200})))
}
