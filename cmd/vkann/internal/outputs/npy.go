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

// The arrays.
var (
	ResultsArray = newArray(2, `'<[if]4'.*\(\d+,( \d+)?\)`, true)
	WeightsArray = newArray(3, `'<f[48]'.*\(\d+, \d+\)`, false)
)

// newArray takes the types and shapes that an unmarked result, from the first release, may have.
func newArray(spaces int, unmarked string, seeks bool) Array {
	return Array{spaces: spaces, Format: Format{what: "an array", extension: ".npy", headerBytes: npyHeaderBytes, seeks: seeks,
		recognize: func(old *io.SectionReader) origin {
			const magicBytes = 6
			header := head(old, npyHeaderBytes)
			matches := func(fields string, spaces int) bool {
				pattern := fmt.Sprintf(`^\x01\x00\x76\x00\{'descr': (%s), {%d}\} *\n$`, fields, spaces)
				return len(header) == npyHeaderBytes && regexp.MustCompile(pattern).Match(header[magicBytes:])
			}
			if matches(unmarked, 1) {
				return uncertain
			}
			return earlierIf(matches(`.*\)`, spaces))
		}}}
}

// Header has the same length for every type and shape.
func (a Array) Header(descr, shape string) []byte {
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s,%*s}", descr, shape, a.spaces, "")
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", fields)
}
