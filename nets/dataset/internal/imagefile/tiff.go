package imagefile

import (
	"encoding/binary"
	"io"
	"slices"
)

// The tags that decide who reads a TIFF.
const (
	subfileTag, compressionTag, photometricTag, fillOrderTag = 254, 259, 262, 266
	orientationTag, samplesTag, planarTag, faxOptionsTag     = 274, 277, 284, 292
	predictorTag, tileWidthTag, extraSamplesTag, metadataTag = 317, 322, 338, 42112
	pixelScaleTag, tiePointTag, transformTag, noDataTag      = 33550, 33922, 34264, 42113
)

// tags is a look at a TIFF's directories, without GDAL. It is empty for any other file, BigTIFF too.
type tags struct {
	// first has the tags of the first directory, each with its value if that is one number.
	first map[uint16]uint32
	// pages leaves out overviews and masks.
	pages  int
	masked bool
}

func readTags(file io.ReaderAt) (t tags) {
	const overview, mask, mostDirectories = 1, 4, 1 << 16
	var head [8]byte
	_, _ = file.ReadAt(head[:], 0) // a short file has no signature, or no directory
	order := map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}[string(head[:4])]
	if order == nil {
		return t
	}
	seen := map[uint32]bool{0: true}
	for at := order.Uint32(head[4:]); !seen[at] && len(seen) < mostDirectories; {
		seen[at] = true
		values, next := readDirectory(file, order, int64(at))
		if t.first == nil {
			t.first = values
		}
		if values != nil && values[subfileTag]&(overview|mask) == 0 {
			t.pages++
		}
		t.masked = t.masked || values[subfileTag]&mask != 0
		at = next
	}
	return t
}

func readDirectory(file io.ReaderAt, order binary.ByteOrder, at int64) (values map[uint16]uint32, next uint32) {
	const shortType, entryBytes, mostEntries = 3, 12, 512
	var count [2]byte
	if _, err := file.ReadAt(count[:], at); err != nil || order.Uint16(count[:]) > mostEntries {
		return nil, 0
	}
	entries := make([]byte, entryBytes*int(order.Uint16(count[:]))+4)
	_, _ = file.ReadAt(entries, at+2) // what is missing stays 0
	values = map[uint16]uint32{}
	for ; len(entries) > 4; entries = entries[entryBytes:] {
		values[order.Uint16(entries)] = order.Uint32(entries[8:])
		if order.Uint16(entries[2:]) == shortType {
			values[order.Uint16(entries)] = uint32(order.Uint16(entries[8:]))
		}
	}
	return values, order.Uint32(entries)
}

func (t tags) has(wanted ...uint16) bool {
	return slices.ContainsFunc(wanted, func(tag uint16) bool {
		_, found := t.first[tag]
		return found
	})
}

// saysMoreThanColors reports what only GDAL would heed: a mask, names and units of bands, or a further band that need not be alpha.
func (t tags) saysMoreThanColors() bool { return t.masked || t.has(metadataTag, extraSamplesTag) }

// goReadsRightly is about what Go's decoder does not look at before it decodes: it takes planes for pixels, and
// bits in either order for the usual one, and it inverts a fax whose 0 is black.
func (t tags) goReadsRightly() bool {
	const none, fax3, fax4, lzw, deflate, packBits, oldDeflate = 1, 3, 4, 5, 8, 32773, 32946
	const whiteIsZero, reversed, inPlanes, horizontal = 0, 2, 2, 2
	v := t.first
	switch v[compressionTag] {
	case fax3, fax4:
		return v[photometricTag] == whiteIsZero && v[faxOptionsTag] == 0 && !t.has(tileWidthTag)
	case 0, none, lzw, deflate, packBits, oldDeflate:
		return v[fillOrderTag] != reversed && (v[planarTag] != inPlanes || v[samplesTag] <= 1) && v[predictorTag] <= horizontal
	}
	return false
}
