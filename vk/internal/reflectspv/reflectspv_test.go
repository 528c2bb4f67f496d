package reflectspv

import (
	"os"
	"reflect"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

var sample = expect.Must(os.ReadFile("../../testdata/affine.spv"))

func TestInterfaceFollowsTheConstants(t *testing.T) {
	got := expect.Must(Parse(sample, []uint32{32, 0, 3}))
	want := &Shader{
		Words:         got.Words,
		Bindings:      []Binding{{Number: 0}, {Number: 2, Writable: true}, {Number: 5, Uniform: true}},
		PushConstants: 8, SharedMemory: 32 * 3 * 4, WorkgroupSize: [3]int{32, 1, 1},
		Version: [2]int{1, 3}, Capabilities: []uint32{1},
	}
	if !reflect.DeepEqual(got, want) {
		got.Words = nil
		t.Errorf("%+v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(sample[:200])
	f.Fuzz(func(t *testing.T, code []byte) {
		if shader, err := Parse(code, []uint32{8}); err == nil && 4*len(shader.Words) != len(code) {
			t.Errorf("%d words from %d bytes", len(shader.Words), len(code))
		}
	})
}
