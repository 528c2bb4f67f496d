package fcs

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Channel is one value of each event. The standard calls it a parameter, or a measurement.
type Channel struct {
	// Name is $PnN. Marker is $PnS, or is empty if that only repeats the name.
	Name, Marker string
	Kind         Kind

	dataType      byte // 'I', 'F' or 'D'
	offset, bytes int  // in an event's record
	mask          uint64
	// A stored value x stands for atZero · 10^(decades · x/valueRange) if there are decades, and that is then divided by the gain.
	valueRange, decades, atZero, gain float64
}

func channelKeyword(channel int, letter string) string {
	return "$P" + strconv.Itoa(channel+1) + letter
}

func (d *DataSet) readChannels() error {
	k := &d.Keywords
	count, err := k.count("$PAR")
	switch mode := strings.ToUpper(k.Get("$MODE")); {
	case err != nil:
		return err
	case count == 0:
		return damaged("its TEXT has no $PAR, which counts its channels")
	case count > MostChannels:
		return fmt.Errorf("it has %d channels, and the limit is %d", count, MostChannels)
	case mode != "" && mode != "L": // FCS 3.2 has no other
		return fmt.Errorf("its $MODE is %.20q, so it holds histograms and no events; export it in list mode", mode)
	}
	if err := d.readByteOrder(); err != nil {
		return err
	}
	d.Channels = make([]Channel, count)
	for i := range d.Channels {
		c := &d.Channels[i]
		c.offset = d.EventBytes
		c.readNames(k, i)
		if err := cmp.Or(c.readStorage(k, i), c.readScale(k, i)); err != nil {
			return err
		}
		d.EventBytes += c.bytes
	}
	return d.markAdded()
}

func (d *DataSet) readByteOrder() error {
	order := strings.ReplaceAll(d.Keywords.Get("$BYTEORD"), " ", "")
	places := strings.Split(order, ",")
	d.bigEndian = places[0] != "1"
	if d.bigEndian {
		slices.Reverse(places)
	}
	if rising := strings.Split("1,2,3,4,5,6,7,8", ","); !slices.Equal(places, rising[:min(len(places), len(rising))]) {
		return fmt.Errorf("its $BYTEORD is %.40q: want 1,2,3,4 or 4,3,2,1", order)
	}
	return nil
}

func (c *Channel) readNames(k *Keywords, i int) {
	label := cmp.Or(k.Get(channelKeyword(i, "S")), k.Get(channelKeyword(i, "ANALYTE")))
	c.Name = cmp.Or(k.Get(channelKeyword(i, "N")), label, fmt.Sprint("P", i+1)) // FCS 2.0 needs no name
	c.Kind = kindOf(c.Name, label, k.Get(channelKeyword(i, "TYPE")))
	if isMarker(label, c.Name) {
		c.Marker = label
	}
}

func (c *Channel) readStorage(k *Keywords, i int) error {
	dataType, width := strings.ToUpper(cmp.Or(k.Get(channelKeyword(i, "DATATYPE")), k.Get("$DATATYPE"))), channelKeyword(i, "B")
	if dataType != "I" && dataType != "F" && dataType != "D" {
		return fmt.Errorf("its $DATATYPE is %.20q: want I, F or D, which are integers, floats and doubles", dataType)
	}
	size, err := k.count(width)
	switch {
	case err != nil:
		return err
	case size == 0:
		return damaged("its TEXT has no %s, the size of channel %.40q", width, c.Name)
	case dataType == "F" && size != 32 || dataType == "D" && size != 64:
		return damaged("its %s is %d, which is not the size of $DATATYPE %s", width, size, dataType)
	case size%8 != 0 || size > 64:
		return fmt.Errorf("its %s is %d, and integers are read only in whole bytes, up to 64 bits; export it as floats", width, size)
	}
	c.dataType, c.bytes = dataType[0], int(size/8)
	return nil
}

// readScale follows readStorage.
func (c *Channel) readScale(k *Keywords, i int) (err error) {
	number := func(letter, text string) float64 {
		value, parseErr := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if text != "" && (parseErr != nil || !(value >= 0 && value <= math.MaxFloat64)) {
			err = cmp.Or(err, damaged("its %s is %.40q", channelKeyword(i, letter), k.Get(channelKeyword(i, letter))))
		}
		return value
	}
	decades, atZero, _ := strings.Cut(k.Get(channelKeyword(i, "E")), ",")
	c.decades, c.atZero = number("E", decades), cmp.Or(number("E", atZero), 1) // the standard reads 4,0 as 4,1
	if c.Kind == Time {
		c.gain = secondsGain(k.Get("$TIMESTEP"))
	} else {
		c.gain = cmp.Or(number("G", k.Get(channelKeyword(i, "G"))), 1)
	}
	if c.dataType != 'I' && c.decades == 0 { // the range then changes no value
		return err
	}
	c.valueRange, c.mask = number("R", k.Get(channelKeyword(i, "R"))), math.MaxUint64
	if err == nil && c.valueRange < 1 {
		return damaged("its TEXT has no %s, the range of channel %.40q", channelKeyword(i, "R"), c.Name)
	}
	if c.valueRange < 1<<63 { // the bits above the range's are an instrument's flags
		c.mask = 1<<bits.Len64(uint64(math.Ceil(c.valueRange))-1) - 1
	}
	return err
}

// secondsGain turns a clock's ticks into seconds. It takes the place of that channel's $PnG, in which some instruments repeat the step.
func secondsGain(timeStep string) float64 {
	if step, err := strconv.ParseFloat(timeStep, 64); err == nil && step > 1e-30 && step < 1e30 {
		return 1 / step
	}
	return 1
}
