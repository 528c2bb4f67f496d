package spirv_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"log"

	"github.com/vkann/vkann/spirv"
)

// Every file starts with SPIR-V's magic number.
func Example() {
	names, err := fs.Glob(spirv.Files, "*.spv")
	if err != nil {
		log.Panic(err)
	}
	code, err := spirv.Files.ReadFile(names[0])
	fmt.Printf("%#08x %v\n", binary.LittleEndian.Uint32(code), err)
	// Output: 0x07230203 <nil>
}
