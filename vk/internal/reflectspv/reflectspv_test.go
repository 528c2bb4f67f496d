package reflectspv

import (
	"os"
	"reflect"
	"testing"
)

func sample(t testing.TB) []byte {
	code, err := os.ReadFile("../../testdata/affine.spv")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestInterfaceFollowsTheConstants(t *testing.T) {
	got, err := Parse(sample(t), []uint32{32, 0, 3})
	if err != nil {
		t.Fatal(err)
	}
	want := &Shader{
		Words:         got.Words,
		Bindings:      []Binding{{Number: 0}, {Number: 2, Writable: true}, {Number: 5, Uniform: true}},
		PushConstants: 8, SharedMemory: 32 * 3 * 4, WorkgroupSize: [3]int{32, 1, 1},
	}
	if !reflect.DeepEqual(got, want) {
		got.Words = nil
		t.Errorf("%+v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Add(sample(f)[:200])
	f.Fuzz(func(t *testing.T, code []byte) {
		if shader, err := Parse(code, []uint32{8}); err == nil && 4*len(shader.Words) != len(code) {
			t.Errorf("%d words from %d bytes", len(shader.Words), len(code))
		}
	})
}
