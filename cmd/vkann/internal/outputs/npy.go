package outputs

import (
	"fmt"
	"io"
	"regexp"
)

// Array is one command's kind of .npy file. The format has no place for a writer's name, so
// the mark is the number of spaces before the header's closing brace, where NumPy puts one.
type Array struct {
	Format
	spaces int
}

const npyHeaderBytes = 128

// The arrays of classify and of export.
var (
	ResultsArray = newArray(2, true)
	WeightsArray = newArray(3, false)
)

func newArray(spaces int, seeks bool) Array {
	recognize := func(old *io.SectionReader) origin {
		const magicBytes = 6
		header := head(old, npyHeaderBytes)
		pattern := fmt.Sprintf(`^\x01\x00\x76\x00\{'descr': .*\), {%d}\} *\n$`, spaces)
		return earlierIf(len(header) == npyHeaderBytes && regexp.MustCompile(pattern).Match(header[magicBytes:]))
	}
	return Array{spaces: spaces, Format: Format{what: "an array", extension: ".npy", seeks: seeks, recognize: recognize}}
}

// Header has the same length for every type and shape.
func (a Array) Header(descr, shape string) []byte {
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s,%*s}", descr, shape, a.spaces, "")
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", fields)
}
