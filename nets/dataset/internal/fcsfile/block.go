package fcsfile

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// pieceRows is how many events are decoded together, one channel after another, while their values stay in the cache.
const pieceRows = 256

// piece is one goroutine's room for that.
type piece struct {
	*Table
	room, window []byte
	records      []byte
	// values has each channel's, once isDone says so. measured has those that the compensation mixes.
	values, measured [][]float64
	isDone           []bool
}

// outcome is what a piece leaves besides its values.
type outcome struct {
	faults []table.Fault
	err    error
}

func (t *Table) block(ctx context.Context, s *table.Selection, first, rows int) (table.Block, error) {
	b := s.NewBlock(rows, table.Places{Unit: "event", First: first + 1})
	b.Progress = float64(first+rows+1) / float64(t.rows+1)
	for row := 0; t.rows < t.Events && row < rows; row++ {
		b.Offsets = append(b.Offsets, t.event(first+row)-first)
	}
	if t.KeepsRecords {
		b.Records = make([]byte, rows*t.EventBytes)
	}
	outcomes := make([]outcome, (rows+pieceRows-1)/pieceRows)
	err := parallel.With(ctx, len(outcomes), 8*pieceRows*len(t.Channels), t.newPiece, func(p *piece, i int) {
		start, end := i*pieceRows, min(rows, (i+1)*pieceRows)
		p.records = p.room[:(end-start)*t.EventBytes]
		if t.KeepsRecords {
			p.records = b.Records[start*t.EventBytes : end*t.EventBytes]
		}
		outcomes[i].err = p.read(b.Places, start, end)
		if outcomes[i].err == nil {
			outcomes[i].faults = p.fill(s, &b, start)
		}
	})
	for _, o := range outcomes {
		b.Faults, err = append(b.Faults, o.faults...), cmp.Or(err, o.err)
	}
	return b, err
}

func (t *Table) newPiece() *piece {
	p := &piece{Table: t, room: make([]byte, pieceRows*t.EventBytes), isDone: make([]bool, len(t.Channels))}
	p.values = slices.Collect(slices.Chunk(make([]float64, pieceRows*len(t.Channels)), pieceRows))
	if t.Compensation != nil {
		p.measured = slices.Collect(slices.Chunk(make([]float64, pieceRows*len(t.Compensation.Channels)), pieceRows))
	}
	return p
}

// read fetches the records of a block's rows [start, end). Those of a sample are read together where they lie close, and otherwise one by one.
func (p *piece) read(places table.Places, start, end int) error {
	const closeBytes = 2048 // which take about as long to copy as a system call does
	size, at := int64(p.EventBytes), func(row int) int64 { return int64(places.Number(row)-1) * int64(p.EventBytes) }
	if places.Offsets == nil {
		_, err := p.Data.ReadAt(p.records, at(start))
		return err
	}
	for row := start; row < end; {
		first := row
		for row++; row < end && at(row)-at(row-1) <= closeBytes; {
			row++
		}
		p.window = parallel.Scratch(p.window, int(at(row-1)+size-at(first)))
		if _, err := p.Data.ReadAt(p.window, at(first)); err != nil {
			return err
		}
		for i := first; i < row; i++ {
			copy(p.records[(i-start)*p.EventBytes:], p.window[at(i)-at(first):][:size])
		}
	}
	return nil
}

// channel gives the values of the piece's events.
func (p *piece) channel(channel int) []float64 {
	values := p.values[channel][:len(p.records)/p.EventBytes]
	if p.isDone[channel] {
		return values
	}
	p.isDone[channel] = true
	if p.Compensation != nil {
		if k := slices.Index(p.Compensation.Channels, channel); k >= 0 {
			p.Compensation.Apply(values, p.measured, k)
			for i, v := range values { // the digits past float32's mean nothing, and would double the memory of a median
				values[i] = float64(float32(v))
			}
			return values
		}
	}
	p.Values(values, p.records, channel)
	return values
}

// fill puts what is selected into the block, from a row on.
func (p *piece) fill(s *table.Selection, b *table.Block, start int) (faults []table.Fault) {
	clear(p.isDone)
	for k, values := range p.measured {
		p.Values(values[:len(p.records)/p.EventBytes], p.records, p.Compensation.Channels[k])
	}
	for feature, channel := range s.Features {
		if channel != table.None {
			faults = p.fillFeature(faults, s, b, start, feature)
		}
	}
	slices.SortStableFunc(faults, func(a, b table.Fault) int { return a.Row - b.Row })
	if s.Label != table.None {
		p.fillTexts(b.Labels[start:], s.Label)
	}
	for k, channel := range s.Texts {
		p.fillTexts(b.Texts[k][start:], channel)
	}
	for k, wanted := range s.Copies {
		if wanted.Texts {
			p.fillTexts(b.Copies[k].Texts[start:], wanted.Column)
		}
		if !wanted.Numbers {
			continue
		}
		numbers := b.Copies[k].Numbers[start:]
		for row, v := range p.channel(wanted.Column) {
			if !(math.Abs(v) < missing.FillSize/2) || s.NoData != nil {
				v = s.NumberOrGap(v)
			}
			numbers[row] = v
		}
	}
	return faults
}

func (p *piece) fillFeature(faults []table.Fault, s *table.Selection, b *table.Block, start, feature int) []table.Fault {
	channel, width, remainders := s.Features[feature], len(s.Features), b.Remainders[feature]
	to := b.Values[start*width+feature:]
	for row, v := range p.channel(channel) {
		if !(math.Abs(v) < missing.FillSize/2) || s.NoData != nil {
			accepted, err := s.Accept(table.Check(v))
			if err != nil {
				accepted, faults = math.NaN(), append(faults, table.Fault{Row: start + row, Column: channel, Cell: table.FloatText(v, 32), Cause: err})
			}
			v = accepted
		}
		to[row*width] = float32(v)
		if remainders != nil && !math.IsNaN(v) {
			remainders[start+row] = precision.Remainder(v)
		}
	}
	return faults
}

// fillTexts spells a value that float32 holds with no more digits than that has.
func (p *piece) fillTexts(texts []string, channel int) {
	for row, v := range p.channel(channel) {
		bits := 64
		if float64(float32(v)) == v && v != math.Trunc(v) {
			bits = 32
		}
		texts[row] = table.FloatText(v, bits)
	}
}
