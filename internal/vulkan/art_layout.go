package vulkan

import "github.com/vkann/vkann/internal/kernel"

// artLayout is how glsl/art.glsl stores patterns and categories.
type artLayout struct{ kernel.ARTConfig }

func (l artLayout) quads() int { return l.Stride() / 4 }

// recordWords is the length of a category.
func (l artLayout) recordWords() int { return 4 + 2*l.Stride() }

// chunkRows is the number of patterns on the device at once.
func (l artLayout) chunkRows() int { return chunkBytes / (4 * l.Stride()) }

// pack writes category j at the start of record.
func (l artLayout) pack(record []int32, boxes kernel.Boxes, j int) {
	low, high := boxes.Corners(j, l.Stride())
	record[0], record[1] = l.Norm(low, high), boxes.Labels[j]
	for i := 0; i < len(low); i += 4 {
		copy(record[4+2*i:], low[i:i+4])
		copy(record[8+2*i:], high[i:i+4])
	}
}

func (l artLayout) unpack(records []int32) (boxes kernel.Boxes) {
	low, high := make([]int32, l.Stride()), make([]int32, l.Stride())
	for ; len(records) > 0; records = records[l.recordWords():] {
		for i := 0; i < len(low); i += 4 {
			copy(low[i:i+4], records[4+2*i:])
			copy(high[i:i+4], records[8+2*i:])
		}
		boxes.Append(low, high, records[1])
	}
	return boxes
}
