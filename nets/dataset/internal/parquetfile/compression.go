package parquetfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// mostExpansion is the most bytes that one packed byte can stand for, in each codec that has such a bound.
var mostExpansion = map[format.CompressionCodec]int{
	format.Snappy: 22, format.Lz4: 256, format.Lz4Raw: 256, format.Gzip: 1032, format.Zstd: 1 << 15,
}

// zstdDecoder never writes past its destination's capacity, whatever size a frame claims.
var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)) // the options are valid
	return decoder
})

var errSize = errors.New("a page does not unpack to its stated size")

// decompress unpacks a page of the stated size, and uses the empty buffer if that has room.
func decompress(codec format.CompressionCodec, buffer, packed []byte, size int) (data []byte, err error) {
	const spare = 64 // lets the decoders take their fast paths up to the last byte
	expansion, bounded := mostExpansion[codec]
	switch {
	case !bounded && codec != format.Brotli:
		return nil, fmt.Errorf("the codec %d is not known", codec)
	case size < 0 || bounded && size/expansion > len(packed):
		return nil, errSize
	case bounded:
		buffer = slices.Grow(buffer, size+spare)
	}
	switch codec {
	case format.Brotli: // the buffer grows only as data comes
		grown := bytes.NewBuffer(buffer)
		_, err = grown.ReadFrom(io.LimitReader(brotli.NewReader(bytes.NewReader(packed)), int64(size)+1))
		data = grown.Bytes()
	case format.Zstd:
		data, err = zstdDecoder().DecodeAll(packed, buffer)
	case format.Snappy:
		if stated, err := snappy.DecodedLen(packed); err != nil || stated != size {
			return nil, errSize
		}
		fallthrough
	default:
		data, err = parquet.LookupCompressionCodec(codec).Decode(buffer[:size], packed)
	}
	if err == nil && len(data) != size {
		err = errSize
	}
	return data, err
}
