package nettest

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/expect"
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
