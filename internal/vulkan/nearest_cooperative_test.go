package vulkan

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestTheLargestMatrixThatFitsTheTilesIsChosen(t *testing.T) {
	expect.Equal(t, largestMatrix([][3]int{{16, 8, 8}, {16, 16, 16}, {16, 8, 16}}, 32), matrixSize{16, 16, 16})
	expect.Equal(t, largestMatrix([][3]int{{64, 64, 16}, {8, 8, 16}, {16, 16, 64}}, 64), matrixSize{8, 8, 16})
	expect.Equal(t, largestMatrix([][3]int{{16, 16, 16}, {4, 4, 4}}, 8), matrixSize{})
	expect.Equal(t, largestMatrix(nil, 32), matrixSize{})
}
