package main

import (
	"fmt"
	"os"

	"github.com/vkann/vkann/vk"
)

// writeNPY writes float32 values, in rows of some columns.
func writeNPY(path string, values []float32, columns int) error {
	const start = "\x93NUMPY\x01\x00\x76\x00" // the version, and the length of the header's rest
	header := fmt.Appendf(nil, "%s%-117s\n", start, fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", len(values)/columns, columns))
	return os.WriteFile(path, append(header, vk.Bytes(values)...), 0o644)
}
