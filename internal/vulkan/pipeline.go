package vulkan

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/vkann/vkann/spirv"
	"github.com/vkann/vkann/vk"
)

// shader names a file of glsl/. The fields of Constants are its specialisation constants, in
// order of their ids, and the fields of Push are its push constants.
type shader[Constants, Push any] string

// program is a specialised shader. The device owns it.
type program struct {
	shader   string
	compiled *vk.Pipeline
}

// Dispatch is what [Options.Trace] is told. Work is the back end's estimate of the vector operations.
type Dispatch struct {
	Shader           string
	Workgroups, Work int
	SelfCheck        bool
}

// pipeline is a specialised shader, and the stream that records its dispatches.
type pipeline[Push any] struct {
	stream   *stream
	compiled program
}

// on builds the shader, if this is its first use with these constants. A failure becomes the stream's error.
func (name shader[Constants, Push]) on(s *stream, constants Constants) pipeline[Push] {
	return pipeline[Push]{s, s.build(string(name), pack(constants))}
}

func (s *stream) build(shader string, constants []byte) (compiled program) {
	if s.err == nil {
		compiled, s.err = s.compile(shader, constants)
	}
	return compiled
}

// dispatch records one dispatch. It is not cut, so its work should be within the budget.
func (p pipeline[Push]) dispatch(workgroups [3]int, work int, push Push, buffers ...scratch) {
	p.stream.dispatchWhole(p.compiled, workgroups, load{work: work}, pack(push), p.stream.whole(buffers))
}

type pipelineKey struct{ shader, constants string }

// compile builds a pipeline on first use.
func (b *backend) compile(shader string, constants []byte) (program, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := pipelineKey{shader, string(constants)}
	if p, ok := b.pipelines[key]; ok {
		return p, nil
	}
	code, err := spirv.Files.ReadFile(shader + ".spv")
	if err != nil {
		return program{}, err
	}
	words := make([]uint32, len(constants)/4)
	copy(vk.Bytes(words), constants)
	p, err := b.device.NewPipeline(code, words...)
	if err != nil {
		return program{}, fmt.Errorf("building shader %s: %w", shader, err)
	}
	if b.built != nil {
		b.built(shader, words)
	}
	b.pipelines[key] = program{shader, p}
	return b.pipelines[key], nil
}

// pack gives the fields of some structs, in order, as one 32-bit word each.
func pack(structs ...any) []byte {
	packed := make([]byte, 0, 128) // the push constants that every device allows
	for _, s := range structs {
		packed = appendWords(packed, reflect.ValueOf(s))
	}
	return packed
}

func appendWords(packed []byte, v reflect.Value) []byte {
	var word uint32
	switch {
	case v.CanInt():
		word = uint32(v.Int())
	case v.CanUint():
		word = uint32(v.Uint())
	case v.CanFloat():
		word = math.Float32bits(float32(v.Float()))
	case v.Kind() == reflect.Bool:
		word = uint32(oneIf(v.Bool()))
	default:
		for i := range v.NumField() {
			packed = appendWords(packed, v.Field(i))
		}
		return packed
	}
	return binary.NativeEndian.AppendUint32(packed, word)
}
