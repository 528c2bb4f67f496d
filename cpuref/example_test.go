package cpuref_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/reduce"
)

// The reference is the device "ref". It keeps the digits that float32 would lose.
func Example() {
	reference, err := nets.Open("ref")
	if err != nil {
		log.Panic(err)
	}
	defer reference.Close()
	fmt.Println(reduce.Sum(context.Background(), reference, []float32{1e9, 1, -1e9}))
	// Output: 1 <nil>
}
