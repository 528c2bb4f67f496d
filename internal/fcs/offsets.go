package fcs

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
)

// locateData finds the DATA segment, which both the HEADER and the TEXT place, and whose size $TOT gives too. Past 99,999,999
// bytes the HEADER has zeros, and FCS 2.0 has no offsets in its TEXT and need not have $TOT.
func (d *DataSet) locateData(file *io.SectionReader, h header) error {
	inText, err := d.Keywords.span("DATA")
	if err != nil {
		return err
	}
	places := slices.Compact(slices.DeleteFunc([]span{h.data, inText}, func(s span) bool { return s.first == 0 || s.last == 0 }))
	events, err := d.countEvents(places)
	if err != nil || events == 0 {
		d.Data = io.NewSectionReader(file, 0, 0)
		return err
	}
	size := events * int64(d.EventBytes)
	fitting := slices.DeleteFunc(slices.Clone(places), func(s span) bool { return !holdsExactly(file, s, size) })
	switch {
	case len(places) == 0:
		return damaged("neither its HEADER nor its TEXT says where its DATA is")
	case len(fitting) == 0 && len(places) == 1:
		return damaged("its DATA has %d bytes, and the %d events of its $TOT need %d", places[0].length(), events, size)
	case len(fitting) == 0 || fitting[0].first != fitting[len(fitting)-1].first:
		return damaged("its HEADER puts the DATA at bytes %d to %d and its TEXT at %d to %d, and the size of its events, %d bytes, does not say which is right",
			h.data.first, h.data.last, inText.first, inText.last, size)
	case len(places) > len(fitting):
		right := "TEXT"
		if fitting[0] == h.data {
			right = "HEADER"
		}
		d.OffsetNote = fmt.Sprintf("its HEADER puts the DATA at bytes %d to %d and its TEXT at %d to %d; only the %s's place has the size of its %d events, so that was read",
			h.data.first, h.data.last, inText.first, inText.last, right, events)
	}
	first, last := fitting[0].first, fitting[0].first+size-1
	switch {
	case first < headerBytes || first < h.text.last && last > h.text.first:
		return damaged("its DATA, at bytes %d to %d, overlaps its HEADER or its TEXT", first, last)
	case last >= file.Size():
		return cutShort("DATA", last, file.Size())
	}
	d.Events, d.Data = int(events), io.NewSectionReader(file, first, size)
	return nil
}

// countEvents takes $TOT or, without it, the size of the one place that is given.
func (d *DataSet) countEvents(places []span) (events int64, err error) {
	record := int64(d.EventBytes)
	events, err = d.Keywords.count("$TOT")
	switch given := d.Keywords.Get("$TOT") != ""; {
	case err != nil:
		return 0, err
	case !given && (len(places) != 1 || places[0].length() < 0 || places[0].length()%record > 1):
		return 0, damaged("it has no $TOT, and its offsets give no whole number of events")
	case !given:
		events = places[0].length() / record
	case events == 0 && len(places) > 0 && places[0].length() > max(2, record-1):
		return 0, damaged("its $TOT is 0, and its DATA has %d bytes", places[0].length())
	}
	if events > min(math.MaxInt, math.MaxInt64/4/record) {
		return 0, damaged("it claims %d events", events)
	}
	return events, nil
}

// holdsExactly allows for a last offset that is one too high, which many instruments write, and for a segment that is padded with blanks.
func holdsExactly(file *io.SectionReader, s span, size int64) bool {
	const mostPadding = 4096
	spare := s.length() - size
	if spare <= 1 || spare > mostPadding {
		return spare == 0 || spare == 1
	}
	padding := make([]byte, spare)
	_, err := file.ReadAt(padding, s.first+size)
	return err == nil && len(bytes.Trim(padding, " \x00")) == 0
}
