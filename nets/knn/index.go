package knn

import (
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/internal/kernel"
)

// index is a kernel's index of all a model's rows, or else of its distinct rows.
type index struct {
	kernel.Index
	size   int
	groups *groups // nil for all the rows
}

// distinctRows is an index of a model's distinct rows. Most data never needs it, so it is built when a query first meets a long tie.
type distinctRows struct {
	ready    atomic.Pointer[index]
	building sync.Mutex
}

// get returns the index of all the rows if none repeats.
func (d *distinctRows) get(c *Classifier) (*index, error) {
	d.building.Lock()
	defer d.building.Unlock()
	if ready := d.ready.Load(); ready != nil {
		return ready, nil
	}
	copies, distinct := kernel.FindCopies(c.rows.KernelRows()), &c.all
	if len(copies.Sizes) < c.rows.Rows {
		opened, err := c.backend.NewIndex(c.rows.Select(copies.FirstRows).KernelRows(), c.space.metric)
		if err != nil {
			return nil, err
		}
		distinct = &index{opened, len(copies.Sizes), newGroups(&c.stored, copies.Groups, copies.Sizes)}
	}
	d.ready.Store(distinct)
	return distinct, nil
}

func (d *distinctRows) close() {
	if distinct := d.ready.Swap(nil); distinct != nil && distinct.groups != nil {
		distinct.Close()
	}
}
