package imagefile

import (
	"bytes"
	"encoding/binary"
)

// orientation returns the EXIF orientation of a JPEG, PNG, WebP or TIFF file, or 0 if it has none.
func orientation(file []byte) int {
	const pngHeaderBytes, webpHeaderBytes = 8, 12
	switch {
	case bytes.HasPrefix(file, []byte{0xff, 0xd8}):
		file = jpegEXIF(file[2:])
	case bytes.HasPrefix(file, []byte("\x89PNG")) && len(file) > pngHeaderBytes:
		file = findChunk(file[pngHeaderBytes:], "eXIf", func(header []byte) (string, int, int) {
			return string(header[4:]), int(binary.BigEndian.Uint32(header)), 4
		})
	case bytes.HasPrefix(file, []byte("RIFF")) && len(file) > webpHeaderBytes:
		file = findChunk(file[webpHeaderBytes:], "EXIF", func(header []byte) (string, int, int) {
			return string(header[:4]), int(binary.LittleEndian.Uint32(header[4:])), int(header[4] % 2)
		})
	}
	return int(readTags(bytes.NewReader(bytes.TrimPrefix(file, []byte(exifPrefix)))).first[orientationTag])
}

const exifPrefix = "Exif\x00\x00"

func jpegEXIF(segments []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for len(segments) >= 4 && segments[0] == 0xff && segments[1] != startOfScan {
		if segments[1] == 0xff { // fill
			segments = segments[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(segments[2:]))
		if end < 4 || end > len(segments) {
			break
		}
		if segments[1] == app1 && bytes.HasPrefix(segments[4:end], []byte(exifPrefix)) {
			return segments[4:end]
		}
		segments = segments[end:]
	}
	return nil
}

// findChunk walks chunks that each have a header of 8 bytes, their data and a trailer.
func findChunk(chunks []byte, wanted string, parse func(header []byte) (name string, size, trailer int)) []byte {
	for len(chunks) >= 8 {
		name, size, trailer := parse(chunks[:8])
		chunks = chunks[8:]
		if size < 0 || size > len(chunks) {
			break
		}
		if name == wanted {
			return chunks[:size]
		}
		chunks = chunks[min(len(chunks), size+trailer):]
	}
	return nil
}
