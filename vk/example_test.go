//go:build vulkan

package vk_test

import (
	"fmt"
	"log"
	"math"
	"os"

	"github.com/vkann/vkann/vk"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// This runs testdata/affine.comp, which computes y = gain·x + offset.
func Example() {
	device := check(vk.Open(0, vk.Options{}))
	defer device.Close()
	upload := func(values ...float32) *vk.Buffer {
		buffer := check(device.NewBuffer(4 * len(values)))
		return check(buffer, buffer.Write(0, vk.Bytes(values)))
	}
	x, y, gain := upload(1, 2, 3), upload(0, 0, 0), upload(10)
	const workgroupSize = 64
	pipeline := check(device.NewPipeline(check(os.ReadFile("testdata/affine.spv")), workgroupSize))

	commands := device.NewCommands()
	countAndOffset := vk.Bytes([]uint32{3, math.Float32bits(0.5)})
	commands.Dispatch(pipeline, [3]int{1, 1, 1}, countAndOffset, x.All(), y.All(), gain.All())
	check(commands, commands.Run())

	result := make([]float32, 3)
	fmt.Println(check(result, y.Read(0, vk.Bytes(result))))
	// Output: [10.5 20.5 30.5]
}
