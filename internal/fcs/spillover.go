package fcs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/seeded"
)

// MostSpillover bounds the channels of a spillover matrix.
const MostSpillover = 512

// Spillover is a square matrix S, row after row. Row i has the share of the dye of Channels[i] that each of the channels sees.
// An event's measured values are its true ones times S.
type Spillover struct {
	Channels []string
	Values   []float64
}

// Spillover reads the data set's own matrix, which is nil if it has none. $COMP is not one: it records what the instrument has already subtracted.
func (d *DataSet) Spillover() (*Spillover, error) {
	k := &d.Keywords
	fields := strings.Split(strings.TrimRight(cmp.Or(k.Get("$SPILLOVER"), k.Get("SPILL"), k.Get("$SPILL"), k.Get("SPILLOVER")), ", "), ",")
	if len(fields) == 1 && (fields[0] == "0" || Key(fields[0]) == "" || Key(fields[0]) == "na") {
		return nil, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(fields[0]))
	if err != nil || n < 1 || n > len(fields) || int64(len(fields)) != 1+int64(n)+int64(n)*int64(n) {
		return nil, fmt.Errorf("its spillover matrix starts with %.20q, and has %d more fields: want a number n, n names and n × n values", fields[0], len(fields)-1)
	}
	s := &Spillover{Values: make([]float64, n*n)}
	for _, name := range fields[1 : 1+n] {
		s.Channels = append(s.Channels, strings.TrimSpace(name))
	}
	for i, field := range fields[1+n:] {
		s.Values[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return nil, fmt.Errorf("its spillover matrix has %.20q for a number", field)
		}
	}
	return s, nil
}

// Compensation undoes the spillover among some of a data set's channels.
type Compensation struct {
	// Channels has the index of each.
	Channels []int
	// weights has a row for each channel: what each measured value counts for in its true one.
	weights *mat.Dense
}

// ErrCompensated says that a matrix is for raw channels, of which the data set has only compensated copies.
var ErrCompensated = errors.New("its channels are named as compensated ones, so the spillover matrix is not applied again")

// Compensation inverts a matrix for the data set's channels. It is nil if the matrix changes nothing.
func (d *DataSet) Compensation(s Spillover) (*Compensation, error) {
	matrix, err := s.shares()
	if err != nil {
		return nil, err
	}
	c, copied, find := &Compensation{}, d.compensatedKeys(), d.channelFinder()
	var mixed []int // the matrix's channels that spill or are spilled into
	var lacking []string
	for i, name := range s.Channels {
		name, _, _ = strings.Cut(name, " :: ") // FlowJo adds the marker
		channel := find(name)
		switch {
		case matrix.At(i, i) == 1 && mat.Norm(matrix.RowView(i), 1) == 1 && mat.Norm(matrix.ColView(i), 1) == 1:
		case channel < 0:
			lacking = append(lacking, name)
		case slices.Contains(c.Channels, channel):
			return nil, fmt.Errorf("the spillover matrix has the channel %.40q twice", d.Channels[channel].Name)
		default:
			mixed, c.Channels = append(mixed, i), append(c.Channels, channel)
		}
	}
	switch {
	case mixed == nil && slices.ContainsFunc(lacking, func(name string) bool { return copied[Key(name)] }):
		return nil, ErrCompensated
	case lacking != nil:
		return nil, fmt.Errorf("it lacks the channel %.40q of the spillover matrix, without which the others cannot be compensated", lacking[0])
	case mixed == nil:
		return nil, nil
	}
	c.weights, err = transposedInverse(matrix, mixed)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Check reports whether the matrix could compensate a file that has all its channels.
func (s Spillover) Check() error {
	matrix, err := s.shares()
	if err == nil {
		_, err = transposedInverse(matrix, seeded.Sequence(len(s.Channels)))
	}
	return err
}

// shares checks the matrix, and reads one with 100 all along its diagonal as percentages.
func (s Spillover) shares() (*mat.Dense, error) {
	n := len(s.Channels)
	if n == 0 || n > MostSpillover || len(s.Values) != n*n {
		return nil, fmt.Errorf("the spillover matrix has %d channels and %d values: want a square of 1 to %d channels", n, len(s.Values), MostSpillover)
	}
	if slices.ContainsFunc(s.Values, func(v float64) bool { return !(math.Abs(v) < 1e30) }) {
		return nil, errors.New("the spillover matrix has a value that is not finite")
	}
	matrix := mat.NewDense(n, n, slices.Clone(s.Values))
	if diagonal := matrix.DiagView(); mat.Equal(diagonal, mat.NewDiagDense(n, slices.Repeat([]float64{100}, n))) {
		matrix.Apply(func(_, _ int, v float64) float64 { return v / 100 }, matrix)
	}
	return matrix, nil
}

// channelFinder looks a channel up by its name as it is spelled, by its name's key, by its marker's, or by its number from 1. It gives −1 for none, or for several.
func (d *DataSet) channelFinder() func(name string) int {
	lookups := [4]map[string]int{{}, {}, {}, {}}
	for i, c := range d.Channels {
		for way, key := range []string{c.Name, Key(c.Name), Key(c.Marker), strconv.Itoa(i + 1)} {
			if _, taken := lookups[way][key]; taken {
				lookups[way][key] = -1
			} else if key != "" {
				lookups[way][key] = i
			}
		}
	}
	return func(name string) int {
		for way, key := range []string{name, Key(name), Key(name), name} {
			if channel, found := lookups[way][key]; found {
				return channel
			}
		}
		return -1
	}
}

// transposedInverse is of some rows of a matrix, and the same columns.
func transposedInverse(matrix *mat.Dense, kept []int) (*mat.Dense, error) {
	const worstCondition = 1e12
	part := mat.NewDense(len(kept), len(kept), nil)
	part.Apply(func(i, j int, _ float64) float64 { return matrix.At(kept[j], kept[i]) }, part)
	var inverse mat.Dense
	if inverse.Inverse(part) != nil || !(mat.Norm(part, 1)*mat.Norm(&inverse, 1) < worstCondition) {
		return nil, errors.New("the spillover matrix has no inverse, as when two dyes have the same row or one has only zeros")
	}
	return &inverse, nil
}

// Apply gives the true values of Channels[k]. Measured has the values of each of the Channels, for the same events.
func (c *Compensation) Apply(values []float64, measured [][]float64, k int) {
	clear(values)
	for i, weight := range c.weights.RawRowView(k) {
		if weight != 0 {
			floats.AddScaled(values, weight, measured[i][:len(values)])
		}
	}
}
