package mpi

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestRanksShareOnlyTheCoresThatTheyMayBothUse(t *testing.T) {
	all := []location{{"a", []int{0, 1}}, {"b", nil}, {"a", []int{2, 3}}, {"b", nil}, {"a", []int{0, 1}}}
	for rank, want := range []Placement{{0, 2, 2}, {0, 2, 2}, {1, 1, 2}, {1, 2, 2}, {2, 2, 2}} {
		expect.Equal(t, place(all, rank), want)
	}
}
