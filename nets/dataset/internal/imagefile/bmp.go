package imagefile

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// withShortBMPHeader gives a BMP of version 4 or 5, as GIMP and ImageMagick write, the header of version 3, since
// GDAL 3.6 knows no later one. What they add is a colour space, and a mask for alpha; a file that has that is left alone.
func withShortBMPHeader(file []byte) []byte {
	const offsetAt, headerAt, compressionAt, alphaMaskAt, shortBytes, bitFields, maskBytes = 10, 14, 30, 66, 40, 3, 12
	if !bytes.HasPrefix(file, []byte("BM")) || len(file) < alphaMaskAt+4 {
		return file
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
	kept, end := headerAt+shortBytes, headerAt+word(headerAt)
	if word(compressionAt) == bitFields {
		kept += maskBytes
	}
	if end <= kept || end > min(len(file), word(offsetAt)) || word(compressionAt) == bitFields && word(alphaMaskAt) != 0 {
		return file
	}
	short := slices.Concat(file[:kept], file[end:])
	binary.LittleEndian.PutUint32(short[offsetAt:], uint32(word(offsetAt)-(end-kept)))
	binary.LittleEndian.PutUint32(short[headerAt:], shortBytes)
	return short
}
