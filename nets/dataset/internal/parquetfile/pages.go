package parquetfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// checkPages compares the headers of a column chunk's pages with the footer. The library allocates whatever a header claims.
func checkPages(file io.ReaderAt, chunk *format.ColumnMetaData) error {
	if chunk.Codec == format.LZO || chunk.Codec == format.Lz4 {
		return fmt.Errorf("it is compressed with %s as Hadoop frames it; save it with Snappy or Zstandard", chunk.Codec)
	}
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	var values int64
	for at, end, buffered := start, start+chunk.TotalCompressedSize, bufio.NewReaderSize(nil, 256); at < end; {
		rest := io.NewSectionReader(file, at, end-at)
		buffered.Reset(rest)
		var header format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil {
			return damaged(err)
		}
		read, _ := rest.Seek(0, io.SeekCurrent) // which cannot fail
		at += read - int64(buffered.Buffered()) + int64(header.CompressedPageSize)
		values += int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		size := int64(header.UncompressedPageSize)
		if header.CompressedPageSize < 0 || at > end || size > chunk.TotalUncompressedSize || int64(header.DictionaryPageHeader.V.NumValues) > 8*size {
			return damaged(errors.New("a page is larger than its column"))
		}
		if err := checkCompressed(buffered, chunk.Codec, &header); err != nil {
			return damaged(err)
		}
	}
	if values != chunk.NumValues {
		return damaged(fmt.Errorf("a column has %d values, not %d", values, chunk.NumValues))
	}
	return nil
}

// checkCompressed is for the codecs that do not keep to the page's size: on bad LZ4, the library doubles its buffer without end.
func checkCompressed(page *bufio.Reader, codec format.CompressionCodec, header *format.PageHeader) error {
	v2 := header.DataPageHeaderV2.V
	levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	packed, size := int(header.CompressedPageSize)-levels, int(header.UncompressedPageSize)-levels
	if codec != format.Snappy && codec != format.Lz4Raw || v2.IsCompressed.Valid && !v2.IsCompressed.V || packed == 0 {
		return nil
	}
	if _, err := page.Discard(levels); err != nil {
		return err
	}
	if codec == format.Snappy {
		if stated, err := binary.ReadUvarint(page); err != nil || stated != uint64(size) {
			return errors.New("a page's two sizes differ")
		}
		return nil
	}
	data := make([]byte, packed)
	if _, err := io.ReadFull(page, data); err != nil {
		return err
	}
	_, err := lz4.UncompressBlock(data, make([]byte, size))
	return err
}
