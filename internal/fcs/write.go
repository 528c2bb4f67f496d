package fcs

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// addedKeyword counts the channels at the end of a data set that a [Writer] has added.
const addedKeyword = "VKANN_ADDED_CHANNELS"

// HasAdded reports whether a [Writer] wrote the data set.
func (d *DataSet) HasAdded() bool { return d.Keywords.has(addedKeyword) }

func (d *DataSet) markAdded() error {
	added, err := d.Keywords.count(addedKeyword)
	for i := max(0, int64(len(d.Channels))-added); i < int64(len(d.Channels)); i++ {
		d.Channels[i].Kind = Derived
	}
	return err
}

// Added is a channel that a [Writer] appends to each event.
type Added struct {
	Name string
	// Range is $PnR. With Whole, the values are whole numbers from 0, and below it.
	Range float64
	Whole bool
}

// Writer writes a data set again as FCS 3.1, with its keywords and more channels.
//
// The old part of each record is copied as it is, so any program reads it as it read the original. FCS 3.1 has one data type for
// all channels. Where the old ones differ in theirs, or are integers and an added one is not, all become floats, or doubles if floats would round any.
type Writer struct {
	out      io.Writer
	source   *DataSet
	dataType byte
	converts bool  // the old channels
	widths   []int // of all channels, in bytes
	missing  int   // events
	records  []byte
	values   []float64
}

// NewWriter writes all that comes before the events. More has keywords to set.
func NewWriter(out io.Writer, source *DataSet, added []Added, more ...Keyword) (*Writer, error) {
	w := &Writer{out: out, source: source, missing: source.Events}
	w.chooseTypes(added)
	keywords := Keywords{List: slices.Clone(source.Keywords.List), places: maps.Clone(source.Keywords.places)}
	w.describe(&keywords, added)
	for _, k := range more {
		keywords.Set(k.Name, k.Value)
	}
	head, err := Head(keywords, int64(source.Events)*int64(w.eventBytes()))
	if err == nil {
		_, err = out.Write(head)
	}
	return w, err
}

func (w *Writer) chooseTypes(added []Added) {
	old := w.source.Channels
	w.dataType = old[0].dataType
	w.converts = slices.ContainsFunc(old, func(c Channel) bool { return c.dataType != w.dataType }) ||
		w.dataType == 'I' && slices.ContainsFunc(added, func(a Added) bool { return !a.Whole })
	if w.converts {
		w.dataType = 'F'
		if slices.ContainsFunc(old, func(c Channel) bool {
			return c.dataType == 'D' || c.decades != 0 || c.mask >= 1<<24 && c.dataType == 'I'
		}) {
			w.dataType = 'D'
		}
	}
	floatBytes := map[byte]int{'F': 4, 'D': 8}[w.dataType]
	for _, c := range old {
		w.widths = append(w.widths, cmp.Or(floatBytes, c.bytes))
	}
	for _, a := range added {
		width := cmp.Or(floatBytes, old[0].bytes) // some programs cannot read mixed widths
		if w.dataType == 'I' && bits.Len64(uint64(a.Range)) > 8*width {
			width = 4
		}
		w.widths = append(w.widths, width)
	}
}

func (w *Writer) eventBytes() (total int) {
	for _, width := range w.widths {
		total += width
	}
	return total
}

func (w *Writer) describe(k *Keywords, added []Added) {
	d := w.source
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	taken := map[string]bool{}
	for _, c := range d.Channels {
		taken[Key(c.Name)] = true
	}
	for i, c := range d.Channels {
		name := c.Name
		if slices.ContainsFunc(added, func(a Added) bool { return Key(a.Name) == Key(name) }) { // as in a table of results
			for taken[Key(name)] {
				name = "input_" + name
			}
		}
		if name != k.Get(channelKeyword(i, "N")) {
			k.Set(channelKeyword(i, "N"), name)
		}
		amplification := channelKeyword(i, "E")
		switch {
		case c.decades == 0 && k.Get(amplification) != "":
		case c.decades == 0:
			k.Set(amplification, "0,0")
		case w.converts:
			k.Set(amplification, "0,0")
			k.Set(channelKeyword(i, "R"), number(math.Ceil(c.atZero*math.Pow(10, c.decades))))
		default:
			k.Set(amplification, number(c.decades)+","+number(c.atZero))
		}
		if w.converts {
			k.Set(channelKeyword(i, "B"), strconv.Itoa(8*w.widths[i]))
		}
		if k.has(channelKeyword(i, "DATATYPE")) {
			k.Set(channelKeyword(i, "DATATYPE"), string(w.dataType))
		}
	}
	for j, a := range added {
		i := len(d.Channels) + j
		k.Set(channelKeyword(i, "N"), strings.ReplaceAll(a.Name, ",", " ")) // a name may have no comma
		k.Set(channelKeyword(i, "B"), strconv.Itoa(8*w.widths[i]))
		k.Set(channelKeyword(i, "E"), "0,0")
		k.Set(channelKeyword(i, "R"), number(math.Ceil(a.Range)))
		for _, stale := range []Keyword{{channelKeyword(i, "G"), "1"}, {channelKeyword(i, "S"), a.Name}} { // of a channel that an earlier program dropped
			if k.has(stale.Name) {
				k.Set(stale.Name, stale.Value)
			}
		}
	}
	byteOrder, originality := "1,2,3,4", "Appended"
	if d.bigEndian {
		byteOrder = "4,3,2,1"
	}
	if strings.EqualFold(k.Get("$ORIGINALITY"), "DataModified") {
		originality = "DataModified"
	}
	earlier, _ := k.count(addedKeyword) // which was read without an error
	for _, pair := range []Keyword{
		{"$PAR", strconv.Itoa(len(w.widths))}, {"$TOT", strconv.Itoa(d.Events)}, {"$DATATYPE", string(w.dataType)},
		{"$BYTEORD", byteOrder}, {"$ORIGINALITY", originality},
		{addedKeyword, strconv.FormatInt(earlier+int64(len(added)), 10)},
	} {
		k.Set(pair.Name, pair.Value)
	}
}

// Write takes the records of the next events, and the values of each added channel for them.
func (w *Writer) Write(records []byte, added [][]float64) error {
	d, step := w.source, w.eventBytes()
	events := len(records) / d.EventBytes
	w.missing -= events
	w.records, w.values = slices.Grow(w.records[:0], events*step)[:events*step], slices.Grow(w.values[:0], events)[:events]
	for i := 0; !w.converts && i < events; i++ {
		copy(w.records[i*step:], records[i*d.EventBytes:][:d.EventBytes])
	}
	offset := 0
	for channel, width := range w.widths {
		if channel >= len(d.Channels) {
			w.put(added[channel-len(d.Channels)], offset, width)
		} else if w.converts {
			d.linearValues(w.values, records, &d.Channels[channel])
			w.put(w.values, offset, width)
		}
		offset += width
	}
	_, err := w.out.Write(w.records)
	return err
}

// put stores one channel's values in the records.
func (w *Writer) put(values []float64, offset, width int) {
	step := w.eventBytes()
	var field [8]byte
	for i, v := range values {
		word := math.Float64bits(v)
		switch w.dataType {
		case 'I':
			word = uint64(v)
		case 'F':
			word = uint64(math.Float32bits(float32(v)))
		}
		if w.source.bigEndian {
			word = bits.ReverseBytes64(word << (64 - 8*width))
		}
		binary.LittleEndian.PutUint64(field[:], word)
		copy(w.records[i*step+offset:], field[:width])
	}
}

// Close follows the last event.
func (w *Writer) Close() error {
	if w.missing != 0 {
		return fmt.Errorf("%d events were written of the file's %d", w.source.Events-w.missing, w.source.Events)
	}
	_, err := io.WriteString(w.out, Tail)
	return err
}

// Tail follows the DATA. It stands for a checksum that was not computed.
const Tail = "00000000"

// Head gives the HEADER and the TEXT of an FCS 3.1 file, whose DATA follows at once. It sets the keywords that place the segments.
func Head(k Keywords, dataBytes int64) ([]byte, error) {
	const mostInHeader, offsetDigits = 99_999_999, 20
	for _, name := range []string{"$BEGINANALYSIS", "$ENDANALYSIS", "$BEGINSTEXT", "$ENDSTEXT", "$NEXTDATA"} {
		k.Set(name, "0")
	}
	k.Set("$MODE", "L")
	textFor := func(data span) string { // the offsets have a fixed width, so that they do not move themselves
		k.Set("$BEGINDATA", fmt.Sprintf("%0*d", offsetDigits, data.first))
		k.Set("$ENDDATA", fmt.Sprintf("%0*d", offsetDigits, data.last))
		return k.text()
	}
	var data span
	textEnd := int64(headerBytes + len(textFor(data)))
	if dataBytes > 0 {
		data = span{textEnd, textEnd + dataBytes - 1}
	}
	if textEnd > mostInHeader {
		return nil, fmt.Errorf("its keywords take %d bytes, which is more than FCS can hold", textEnd)
	}
	inHeader := data
	if data.last > mostInHeader {
		inHeader = span{}
	}
	return fmt.Appendf(nil, "FCS3.1    %8d%8d%8d%8d%8d%8d%s", headerBytes, textEnd-1, inHeader.first, inHeader.last, 0, 0, textFor(data)), nil
}

// text takes a delimiter that no keyword has, if there is one, since many programs misread an escaped one.
func (k *Keywords) text() string {
	delimiter := "\x1f"
	for _, candidate := range []string{"|", "/", "\\", "\f", "!", "~", "\x1e"} {
		if !slices.ContainsFunc(k.List, func(pair Keyword) bool {
			return strings.Contains(pair.Name, candidate) || strings.Contains(pair.Value, candidate)
		}) {
			delimiter = candidate
			break
		}
	}
	var text strings.Builder
	for _, pair := range k.List {
		for _, field := range []string{pair.Name, pair.Value} {
			if field == "" || strings.HasPrefix(field, delimiter) { // neither could be told from an escape
				field = " " + field
			}
			text.WriteString(delimiter + strings.ReplaceAll(field, delimiter, delimiter+delimiter))
		}
	}
	return text.String() + delimiter
}
