// Package rankstest runs a job's ranks as goroutines.
package rankstest

import (
	"errors"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/ranks"
)

var errEnded = errors.New("another rank has ended")

type member struct {
	rank  int
	links [][]chan any // from, to
}

func (m member) Rank() int { return m.rank }

func (m member) Size() int { return len(m.links) }

func exchange[T any](m member, own []T) (all [][]T, _ error) {
	for _, to := range m.links[m.rank] {
		to <- slices.Clone(own)
	}
	for _, from := range m.links {
		sent, open := <-from[m.rank]
		if !open {
			return nil, errEnded
		}
		all = append(all, sent.([]T))
	}
	return all, nil
}

func (m member) AllGather(own []byte) ([][]byte, error) { return exchange(m, own) }

func (m member) AllReduce(values []float64) error {
	all, err := exchange(m, values)
	clear(values)
	for _, part := range all {
		for i := range max(len(part), len(values)) { // ranks that are out of step panic
			values[i] += part[i]
		}
	}
	return err
}

// Run returns each rank's result, and the first error that did not come of another's.
func Run[T any](size int, work func(ranks.Group) (T, error)) ([]T, error) {
	links, results, errs := make([][]chan any, size), make([]T, size), make([]error, size)
	for from := range links {
		for range size {
			links[from] = append(links[from], make(chan any, 2))
		}
	}
	var running sync.WaitGroup
	for rank := range size {
		running.Go(func() {
			results[rank], errs[rank] = work(member{rank, links})
			for _, to := range links[rank] {
				close(to)
			}
		})
	}
	running.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && !errors.Is(err, errEnded) }); i >= 0 {
		return results, errs[i]
	}
	return results, errors.Join(errs...)
}
