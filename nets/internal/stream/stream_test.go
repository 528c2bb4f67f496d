package stream_test

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"os"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/internal/stream"
)

func counting(rows int) nets.Data {
	data := nettest.Table(1, make([]float32, rows)...)
	for i := range rows {
		data.Values[i] = float32(i)
	}
	return data
}

func tableOf(t *testing.T, data nets.Data) *stream.Table[float32] {
	survey := expect.Must(stream.NewSurvey(t.Context(), *data.Stream, data.Cols, func(*nets.Data) error { return nil }))
	table := expect.Must(stream.NewTable(survey, 1, survey.Own().Rows, func(_ context.Context, to []float32, batch nets.Data, _ int) ([]float32, error) {
		return append(to, batch.Values...), nil
	}))
	t.Cleanup(table.Close)
	return table
}

// presented has −1 for another rank's row.
func presented(t *testing.T, table *stream.Table[float32], epoch int) (buffers [][]int) {
	expect.Must(0, table.Shuffled(t.Context(), 7, epoch, 30, func(w stream.ShuffleBuffer[float32]) error {
		rows := slices.Repeat([]int{-1}, len(w.Order))
		for i, row := range w.Order {
			if row >= 0 {
				rows[i] = int(w.Values[row])
			}
		}
		buffers = append(buffers, rows)
		return nil
	}))
	return buffers
}

func TestEachBufferHasRowsFromAllOverAndEachRowComesOnce(t *testing.T) {
	const rows = 50_001
	t.Setenv("TMPDIR", t.TempDir())
	table := tableOf(t, nettest.Streamed(counting(rows), 64<<10, nil))
	first, second := presented(t, table, 0), presented(t, table, 1)
	expect.Equal(t, slices.Sorted(slices.Values(slices.Concat(second...))), seeded.Sequence(rows))
	expect.Equal(t, []int{len(first), len(first[0])}, []int{25, 2040})
	for _, buffer := range first {
		tenths := make([]float64, 10)
		for _, row := range buffer {
			tenths[row*10/rows] += 1 / float64(len(buffer))
		}
		if len(buffer) == 2040 {
			expect.Within(t, 0.02, tenths, slices.Repeat([]float64{0.1}, 10)...)
		}
	}
	if both := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(first[0], second[0]))))); both < 3800 || slices.IsSorted(first[0]) {
		t.Errorf("two epochs' first buffers have only %d different rows", both)
	}
	expect.Equal(t, len(expect.Must(os.ReadDir(os.TempDir()))), 0)
}

func TestTheOrderDoesNotDependOnTheRanks(t *testing.T) {
	for _, memory := range []int64{0, 4 << 10, 20 << 10} {
		want := slices.Concat(presented(t, tableOf(t, nettest.Streamed(counting(5000), memory, nil)), 3)...)
		got := make([]int, len(want))
		for _, share := range expect.Must(rankstest.Run(4, func(g ranks.Group) ([]int, error) {
			return slices.Concat(presented(t, tableOf(t, nettest.Streamed(counting(5000), memory, g)), 3)...), nil
		})) {
			for i, row := range share {
				got[i] += max(0, row)
			}
		}
		expect.Equal(t, got, want)
	}
}

func TestTheNextBlockIsReadWhileOneIsInUse(t *testing.T) {
	data, reached := nettest.Streamed(counting(1), 1<<10, nil), make(chan int, 1000)
	data.Stream.Batches = func(context.Context) iter.Seq2[nets.Data, error] {
		return func(yield func(nets.Data, error) bool) {
			for i := 0; i < 10 && yield(counting(32), nil); i++ {
				reached <- i
			}
		}
	}
	table := tableOf(t, data)
	for len(reached) > 0 {
		<-reached
	}
	blocks := 0
	expect.Must(0, table.Each(t.Context(), func(first int, rows []float32) error {
		expect.Equal(t, []int{first, len(rows), <-reached}, []int{32 * blocks, 32, blocks}) // which would wait for ever without that
		blocks++
		return nil
	}))
	expect.Equal(t, blocks, 10)
}

func TestTheChecksumIsThatOfTheWholeData(t *testing.T) {
	data := counting(300)
	data.Remainders, data.Targets = map[int][]float64{0: make([]float64, 300)}, [][]float64{slices.Repeat([]float64{2}, 300), slices.Repeat([]float64{3}, 300)}
	data.Remainders[0][299] = 0.25
	whole := []byte("settings")
	for _, part := range []any{data.Values, data.Remainders[0], data.Targets[0], data.Targets[1]} {
		whole = expect.Must(binary.Append(whole, binary.LittleEndian, part))
	}
	sums := expect.Must(rankstest.Run(3, func(g ranks.Group) (uint32, error) {
		own := data
		if g.Rank() == 0 {
			own.Remainders = nil
		}
		survey, err := stream.NewSurvey(t.Context(), *nettest.Streamed(own, 0, g).Stream, data.Cols, func(*nets.Data) error { return nil })
		return survey.Checksum.After([]byte("settings"), []int{0}), err
	}))
	expect.Equal(t, sums, slices.Repeat([]uint32{crc32.ChecksumIEEE(whole)}, 3))
	labelled := stream.ChecksumOf(nets.Data{Labels: []string{"a", "", "bc"}})
	expect.Equal(t, labelled.After(nil, nil), crc32.ChecksumIEEE([]byte("a\x00\x00bc\x00")))
}
