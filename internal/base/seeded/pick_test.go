package seeded

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestPickIsTheFrontOfAShuffle(t *testing.T) {
	for _, rows := range []int{1, 17, 400, 1 << 14, 1<<14 + 1, 1<<14 + 2, 100_003} {
		for _, n := range []int{1, 2, 20, 1000} {
			all := Sequence(rows)
			Shuffle(all, uint64(n), -1)
			expect.Equal(t, Pick(rows, min(n, rows), uint64(n), -1), all[:min(n, rows)])
		}
	}
}
