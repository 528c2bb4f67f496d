// Package ranks exchanges values among the processes of one job.
package ranks

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"
)

// Group is nets.Ranks.
type Group interface {
	Rank() int
	Size() int
	AllReduce(values []float64) error
	AllGather(own []byte) ([][]byte, error)
}

type alone struct{}

func (alone) Rank() int                              { return 0 }
func (alone) Size() int                              { return 1 }
func (alone) AllReduce([]float64) error              { return nil }
func (alone) AllGather(own []byte) ([][]byte, error) { return [][]byte{own}, nil }

// OrAlone takes nil for a group of this process alone.
func OrAlone(g Group) Group {
	if g == nil {
		return alone{}
	}
	return g
}

// boxed lets gob send a nil or empty value.
type boxed[T any] struct{ Value T }

// Gather returns every rank's value, by rank. It sends exported fields only.
func Gather[T any](g Group, own T) ([]T, error) {
	if g.Size() == 1 {
		return []T{own}, nil
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(boxed[T]{own}); err != nil {
		return nil, err
	}
	messages, err := g.AllGather(encoded.Bytes())
	all := make([]T, len(messages))
	for rank, message := range messages {
		var box boxed[T]
		if err := gob.NewDecoder(bytes.NewReader(message)).Decode(&box); err != nil {
			return nil, fmt.Errorf("rank %d is at another step, so it may have other settings: %w", rank, err)
		}
		all[rank] = box.Value
	}
	return all, err
}

// Concat joins every rank's list.
func Concat[T any](g Group, own []T) ([]T, error) {
	lists, err := Gather(g, own)
	return slices.Concat(lists...), err
}

// Place counts the items of the ranks before this one, and of all.
func Place(g Group, own int) (before, total int, _ error) {
	counts, err := Gather(g, own)
	for rank, count := range counts {
		if rank == g.Rank() {
			before = total
		}
		total += count
	}
	return before, total, err
}

// Any reports whether something holds on one rank or more.
func Any(g Group, holds bool) (bool, error) {
	count := []float64{0}
	if holds {
		count[0] = 1
	}
	err := g.AllReduce(count)
	return count[0] > 0, err
}
