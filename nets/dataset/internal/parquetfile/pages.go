package parquetfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// page is the unpacked, but still encoded, contents of a page.
type page struct {
	isDictionary           bool
	count                  int // of values, nulls included
	encoding               format.Encoding
	repetition, definition []byte
	values                 []byte
}

// pages reads the pages of one column chunk, and holds each size and count to what the file can contain.
// The library's own page reader has no place for that between unpacking and decoding, and trusts much of what a page claims.
type pages struct {
	leaf             *parquet.Column
	chunk            *format.ColumnMetaData
	section          *io.SectionReader
	buffered         *bufio.Reader
	valuesLeft       int64
	levels, unpacked []byte
}

// packedBuffers is shared, so that a column holds only its unpacked page between reads.
var packedBuffers = sync.Pool{New: func() any { return new([]byte) }}

// start moves to the column's chunk in a row group.
func (p *pages) start(file *io.SectionReader, group *format.RowGroup) error {
	chunk := &group.Columns[p.leaf.Index()].MetaData
	offset := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		offset = chunk.DictionaryPageOffset
	}
	switch {
	case chunk.Codec == format.LZO:
		return errors.New("it is compressed with LZO; save it with Snappy or Zstandard")
	case offset < 0 || offset > file.Size() || chunk.TotalCompressedSize < 0:
		return damaged("a column lies outside the file")
	case chunk.NumValues < group.NumRows || chunk.NumValues > group.NumRows && p.leaf.MaxRepetitionLevel() == 0:
		return damaged(fmt.Sprintf("a column has %d values for %d rows", chunk.NumValues, group.NumRows))
	}
	p.chunk, p.valuesLeft = chunk, chunk.NumValues
	p.section = io.NewSectionReader(file, offset, min(chunk.TotalCompressedSize, file.Size()-offset))
	if p.buffered == nil {
		p.buffered = bufio.NewReaderSize(nil, 1024)
	}
	p.buffered.Reset(p.section)
	return nil
}

// next returns a page, whose bytes last until the next call. Those of a dictionary are the caller's to keep.
func (p *pages) next() (page, error) {
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.buffered)).Decode(&header); err != nil {
		return page{}, err
	}
	read, _ := p.section.Seek(0, io.SeekCurrent) // which cannot fail
	bytesLeft := p.section.Size() - read + int64(p.buffered.Buffered())
	packedSize, size := int(header.CompressedPageSize), int(header.UncompressedPageSize)
	if packedSize < 0 || int64(packedSize) > bytesLeft || size < 0 || int64(size) > p.chunk.TotalUncompressedSize {
		return page{}, errors.New("a page is larger than its column")
	}
	buffer := &p.unpacked
	if p.chunk.Codec != format.Uncompressed {
		buffer, _ = packedBuffers.Get().(*[]byte)
		defer packedBuffers.Put(buffer)
	}
	*buffer = slices.Grow((*buffer)[:0], packedSize)
	packed := (*buffer)[:packedSize]
	if _, err := io.ReadFull(p.buffered, packed); err != nil {
		return page{}, err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return page{}, errors.New("a page does not match its checksum")
	}
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		values, err := p.unpack(packed, size)
		p.unpacked = nil
		return page{isDictionary: true, count: int(header.DictionaryPageHeader.V.NumValues), encoding: format.Plain, values: values}, err
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return p.version1(&header.DataPageHeader.V, packed, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return p.version2(&header.DataPageHeaderV2.V, packed, size)
	}
	return page{}, errors.New("a page is of no known kind")
}

// version1 has its levels inside the packed data, each after its length.
func (p *pages) version1(header *format.DataPageHeader, packed []byte, size int) (page, error) {
	data, err := p.unpack(packed, size)
	result := page{count: int(header.NumValues), encoding: header.Encoding}
	if err == nil && p.leaf.MaxRepetitionLevel() > 0 {
		result.repetition, data, err = cutPrefixed(data)
	}
	if err == nil && p.leaf.MaxDefinitionLevel() > 0 {
		result.definition, data, err = cutPrefixed(data)
	}
	if err != nil {
		return page{}, err
	}
	result.values = data
	return result, p.countValues(result.count, size)
}

// version2 has its levels before the packed data.
func (p *pages) version2(header *format.DataPageHeaderV2, packed []byte, size int) (_ page, err error) {
	repetition, definition := int(header.RepetitionLevelsByteLength), int(header.DefinitionLevelsByteLength)
	if repetition < 0 || definition < 0 || repetition > len(packed) || definition > len(packed)-repetition {
		return page{}, errors.New("a page's levels are larger than the page")
	}
	p.levels, packed = append(p.levels[:0], packed[:repetition+definition]...), packed[repetition+definition:]
	result := page{count: int(header.NumValues), encoding: header.Encoding, repetition: p.levels[:repetition], definition: p.levels[repetition:]}
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		p.unpacked = append(p.unpacked[:0], packed...)
		result.values = p.unpacked
	} else {
		result.values, err = p.unpack(packed, size-len(p.levels))
	}
	if err != nil {
		return page{}, err
	}
	return result, p.countValues(result.count, size)
}

// countValues takes a page's values off those of the chunk.
func (p *pages) countValues(count, size int) error {
	const mostInRuns = 1 << 26 // Arrow's largest row group, which one page of a few bytes can hold if its values are all alike
	if count < 0 || int64(count) > p.valuesLeft || count > mostInRuns && count/8 > size {
		return fmt.Errorf("a page claims %d values, which it cannot have", count)
	}
	p.valuesLeft -= int64(count)
	return nil
}

func (p *pages) unpack(packed []byte, size int) (_ []byte, err error) {
	switch {
	case len(packed) == 0: // Spark calls a page of nulls compressed, and stores no bytes for it
		return nil, nil
	case p.chunk.Codec == format.Uncompressed:
		return packed, nil
	}
	p.unpacked, err = decompress(p.chunk.Codec, p.unpacked[:0], packed, size)
	return p.unpacked, err
}

// cutPrefixed splits off the bytes that a 32-bit length announces.
func cutPrefixed(data []byte) (announced, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
