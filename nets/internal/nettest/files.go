package nettest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

// Released returns a file of testdata/models, for the test of a package directly under nets.
func Released(name string) []byte { return expect.Must(os.ReadFile("../../testdata/models/" + name)) }

// Sealed gives a model file's bytes a true length and checksum.
func Sealed(file []byte) []byte {
	if len(file) < 24 {
		return file
	}
	file = slices.Clone(file[:len(file)-4])
	binary.LittleEndian.PutUint64(file[12:], uint64(len(file)-20))
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// FuzzLoad fuzzes a kind's Load, starting from some released files. It mends the checksum, so that the fuzzer reaches what lies
// behind it. Each model that loads goes to check, with the copy that comes from saving it and loading it again.
func FuzzLoad[M nets.Predictor](f *testing.F, load func(io.Reader) (M, error), released []string, check func(t *testing.T, device *nets.Device, m, reloaded M)) {
	for _, name := range released {
		f.Add(Released(name))
	}
	device := Open(f, "cpu")
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := load(bytes.NewReader(Sealed(file))); err == nil {
			check(t, device, m, expect.Must(load(bytes.NewReader(Saved(m)))))
		}
	})
}

// Recorded reads another program's results from the testdata folder.
func Recorded[T any](name string) (results T) {
	_, here, _, _ := runtime.Caller(0)
	expect.Must(0, json.Unmarshal(expect.Must(os.ReadFile(filepath.Join(here, "../../../../testdata", name))), &results))
	return results
}
