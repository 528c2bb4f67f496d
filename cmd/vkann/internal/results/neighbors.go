package results

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/knn"
)

const neighborsHeader = "query,rank,row,distance"

// WriteNeighbors writes k lines for each row of the input. A row that is skipped keeps its number, and has no lines.
// The lines for some queries are written while the next are searched.
func WriteNeighbors(ctx context.Context, reader *dataset.Reader, index *knn.Model, search *knn.Classifier, k int, out io.Writer, progress func(share float64)) (err error) {
	const mostLines = 1 << 20
	w := neighborsWriter{out: out, k: k, index: index, ids: index.IDs()}
	var writing errgroup.Group
	defer func() {
		if written := writing.Wait(); err == nil {
			err = written
		}
	}()
	for next := 0; ; {
		batch, err := reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			if err := writing.Wait(); err != nil {
				return err
			}
			return w.flush()
		} else if err != nil {
			return err
		}
		if next == 0 {
			w.text = []byte(safetext.Row(withIDs(idNames(batch.IDs), w.header())...) + "\n")
		}
		queries := make([]string, 0, batch.Rows)
		for i := range max(batch.Rows, len(batch.Absent)) {
			if batch.Absent == nil || !batch.Absent[i] {
				queries = append(queries, string(appendIDs(nil, batch.IDs, i))+strconv.Itoa(next)+",")
			}
			next++
		}
		for from, most := 0, max(1, mostLines/k); from < batch.Rows; from += most {
			to := min(batch.Rows, from+most)
			rows, distances, err := search.Neighbors(ctx, batch.Slice(from, to), k)
			if err != nil {
				return err
			}
			if err := writing.Wait(); err != nil {
				return err
			}
			writing.Go(func() error { return w.write(queries[from:to], rows, distances) })
		}
		progress(batch.Progress)
	}
}

type neighborsWriter struct {
	out  io.Writer
	k    int
	text []byte
	// index gives each neighbour's number, and ids has their identifiers.
	index *knn.Model
	ids   []nets.IDColumn
}

func (w *neighborsWriter) header() []string {
	header := strings.Split(neighborsHeader, ",")
	for _, id := range w.ids {
		header = append(header, "neighbor_"+id.Name)
	}
	return header
}

// write takes the cells that start each query's lines.
func (w *neighborsWriter) write(queries []string, rows []int32, distances []float32) error {
	const flushBytes = 1 << 18
	for i, prefix := range queries {
		for rank := range w.k {
			w.text = append(strconv.AppendInt(append(w.text, prefix...), int64(rank), 10), ',')
			row := int(rows[i*w.k+rank])
			w.text = append(strconv.AppendInt(w.text, int64(w.index.RowNumber(row)), 10), ',')
			w.text = append(strconv.AppendFloat(w.text, float64(distances[i*w.k+rank]), 'g', -1, 32), ',')
			w.text = appendIDs(w.text, w.ids, row)
			w.text[len(w.text)-1] = '\n' // in place of the last comma
		}
		if len(w.text) >= flushBytes || i == len(queries)-1 {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *neighborsWriter) flush() error {
	_, err := w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}
