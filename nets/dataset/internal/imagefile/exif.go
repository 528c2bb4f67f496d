package imagefile

import (
	"bytes"
	"encoding/binary"
)

// orientation returns the EXIF orientation of a JPEG or TIFF file, or 0 if it has none.
func orientation(file []byte) int {
	segments, isJPEG := bytes.CutPrefix(file, []byte{0xff, 0xd8})
	if !isJPEG {
		return tiffOrientation(file)
	}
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
		if exif, ok := bytes.CutPrefix(segments[4:end], []byte("Exif\x00\x00")); ok && segments[1] == app1 {
			return tiffOrientation(exif)
		}
		segments = segments[end:]
	}
	return 0
}

// tiffOrientation looks in the first directory.
func tiffOrientation(tiff []byte) int {
	const orientationTag, shortType, entryBytes = 274, 3, 12
	var order binary.ByteOrder = binary.BigEndian
	if bytes.HasPrefix(tiff, []byte("II*\x00")) {
		order = binary.LittleEndian
	} else if !bytes.HasPrefix(tiff, []byte("MM\x00*")) {
		return 0
	}
	if len(tiff) < 8 || int(order.Uint32(tiff[4:])) > len(tiff)-2 {
		return 0
	}
	directory := tiff[order.Uint32(tiff[4:]):]
	entries := directory[2:]
	for count := order.Uint16(directory); count > 0 && len(entries) >= entryBytes; count, entries = count-1, entries[entryBytes:] {
		if order.Uint16(entries) != orientationTag {
			continue
		}
		if order.Uint16(entries[2:]) == shortType {
			return int(order.Uint16(entries[8:]))
		}
		return int(order.Uint32(entries[8:]))
	}
	return 0
}
