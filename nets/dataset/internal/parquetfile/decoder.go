package parquetfile

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// decoder turns a column's pages into values, with the library's encodings.
type decoder struct {
	leaf       *parquet.Column
	stored     parquet.Type // the physical type
	dictionary parquet.Dictionary

	// These describe the current page. Its values come from the dictionary by their indexes if the reader is nil.
	count, given           int
	repetition, definition []byte
	hasNulls               bool
	reader                 parquet.ValueReader
	indexes                []int32
	looked                 int // of the indexes

	data    []byte
	offsets []uint32
	wide    []int64
}

// storedType is that of a leaf's bytes, whatever they stand for.
func storedType(element format.SchemaElement) parquet.Type {
	if element.Type.V == format.FixedLenByteArray {
		return parquet.FixedLenByteArrayType(int(element.TypeLength.V))
	}
	return map[format.Type]parquet.Type{
		format.Boolean: parquet.BooleanType, format.Int32: parquet.Int32Type, format.Int64: parquet.Int64Type, format.Int96: parquet.Int96Type,
		format.Float: parquet.FloatType, format.Double: parquet.DoubleType, format.ByteArray: parquet.ByteArrayType,
	}[element.Type.V]
}

// start takes a page. A dictionary page has no values to give.
func (d *decoder) start(p page) (err error) {
	d.count, d.given, d.reader, d.looked = 0, 0, nil, 0
	if p.isDictionary {
		values, err := d.decode(p, p.count)
		if err == nil {
			d.dictionary, d.offsets = d.stored.NewDictionary(0, p.count, values), nil // the dictionary keeps them
		}
		return err
	}
	d.repetition, err = decodeLevels(d.repetition, p.repetition, d.leaf.MaxRepetitionLevel(), p.count)
	if err != nil {
		return err
	}
	d.definition, err = decodeLevels(d.definition, p.definition, d.leaf.MaxDefinitionLevel(), p.count)
	if err != nil {
		return err
	}
	d.count = p.count
	present := d.present(0, p.count)
	d.hasNulls = present < p.count
	switch {
	case present == 0:
		return nil
	case p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary: //nolint:staticcheck // version 1 files have the old name
		return d.decodeIndexes(p.values, present)
	}
	values, err := d.decode(p, present)
	if err == nil {
		d.reader = d.stored.NewPage(0, present, values).Values()
	}
	return err
}

// present counts the values in [start, end) that are not null.
func (d *decoder) present(start, end int) int {
	if d.leaf.MaxDefinitionLevel() == 0 {
		return end - start
	}
	return bytes.Count(d.definition[start:end], []byte{byte(d.leaf.MaxDefinitionLevel())})
}

func decodeLevels(buffer, data []byte, highest, count int) ([]byte, error) {
	if highest == 0 {
		return nil, nil
	}
	width := bits.Len(uint(highest))
	runs, err := checkRuns(data, width, count)
	if err != nil {
		return nil, err
	}
	return (&rle.Encoding{BitWidth: width}).DecodeLevels(slices.Grow(buffer[:0], count), runs)
}

func (d *decoder) decodeIndexes(data []byte, count int) error {
	if len(data) == 0 || d.dictionary == nil {
		return errors.New("a page lacks its dictionary or its indexes")
	}
	width := int(data[0])
	runs, err := checkRuns(data[1:], width, count)
	if err != nil {
		return err
	}
	d.indexes, err = (&rle.Encoding{BitWidth: width}).DecodeInt32(slices.Grow(d.indexes[:0], count), runs)
	if err != nil {
		return err
	}
	size := uint32(d.dictionary.Len())
	for _, index := range d.indexes[:count] {
		if uint32(index) >= size {
			return errors.New("an index lies outside its dictionary")
		}
	}
	return nil
}

// decode gives exactly count values: with any other number, the library prints to standard error or reads stale bytes.
func (d *decoder) decode(p page, count int) (values encoding.Values, err error) {
	kind, data := d.stored.Kind(), p.values
	size := (int64(count)*int64(d.stored.Length()) + 7) / 8 // the length is in bits, and 0 for text
	if kind == parquet.FixedLenByteArray {
		size = int64(count) * int64(d.stored.Length()) // and here in bytes
	}
	switch {
	case count < 0:
		err = errCount
	case p.encoding == format.Plain && kind != parquet.ByteArray:
		data = data[:min(size, int64(len(data)))] // fastparquet pads its pages
	case p.encoding == format.DeltaBinaryPacked && kind == parquet.Int32:
		return d.decodeWideDeltas(data, count)
	case p.encoding == format.DeltaBinaryPacked || p.encoding == format.DeltaLengthByteArray:
		_, err = checkDeltas(data, count)
	case p.encoding == format.DeltaByteArray:
		err = checkPrefixesAndSuffixes(data, count)
	case p.encoding == format.RLE && kind == parquet.Boolean:
		data, err = checkBooleanRuns(data, count)
	case p.encoding != format.Plain && p.encoding != format.ByteStreamSplit:
		err = fmt.Errorf("the encoding %s is not one for %s", p.encoding, kind)
	}
	if err != nil {
		return values, err
	}
	scheme, buffer := parquet.LookupEncoding(p.encoding), data
	if !scheme.CanDecodeInPlace() {
		buffer = d.data
	}
	values, err = d.stored.Decode(d.stored.NewValues(buffer[:0], d.offsets), data, scheme)
	if err != nil {
		return values, err
	}
	data, d.offsets = values.Data()
	if !scheme.CanDecodeInPlace() {
		d.data = data
	}
	switch {
	case kind == parquet.ByteArray && len(d.offsets) > count:
		return encoding.ByteArrayValues(data[:d.offsets[count]], d.offsets[:count+1]), nil
	case kind == parquet.ByteArray || int64(len(data)) < size:
		return values, errShort
	}
	return values, nil
}

// decodeWideDeltas reads 32-bit integers as 64-bit ones, and keeps their low halves. That is right both for the
// writers whose deltas wrap around, and for DuckDB, whose deltas take up to 33 bits and defeat a 32-bit decoder.
func (d *decoder) decodeWideDeltas(data []byte, count int) (values encoding.Values, err error) {
	if _, err := checkDeltas(data, count); err != nil {
		return values, err
	}
	d.wide, err = parquet.DeltaBinaryPacked.DecodeInt64(d.wide[:0], data)
	d.indexes = slices.Grow(d.indexes[:0], len(d.wide))[:len(d.wide)]
	for i, value := range d.wide {
		d.indexes[i] = int32(value)
	}
	return encoding.Int32Values(d.indexes), err
}

// read fills the start of the buffer with the page's next values, and counts them.
func (d *decoder) read(buffer []parquet.Value) (int, error) {
	n := min(len(buffer), d.count-d.given)
	present := n
	if d.hasNulls {
		present = d.present(d.given, d.given+n)
	}
	switch {
	case present == 0:
	case d.reader == nil:
		d.dictionary.Lookup(d.indexes[d.looked:][:present], buffer[:present])
		d.looked += present
	default:
		if read, _ := d.reader.ReadValues(buffer[:present]); read < present {
			return 0, errShort
		}
	}
	// The values are spread from the back, until no null is left before them.
	for i, defined := n-1, byte(d.leaf.MaxDefinitionLevel()); i >= present; i-- {
		if d.definition[d.given+i] == defined {
			present--
			buffer[i] = buffer[present]
		} else {
			buffer[i] = parquet.Value{}
		}
	}
	for i := 0; d.repetition != nil && i < n; i++ {
		buffer[i] = buffer[i].Level(int(d.repetition[d.given+i]), 0, 0)
	}
	d.given += n
	return n, nil
}
