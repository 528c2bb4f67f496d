package outputs

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"image/png"
	"io"
	"slices"
)

// The pictures.
var (
	MapPNG    = pngFormat("classify", isUnmarkedMap)
	MarkedPNG = pngFormat("track", isUnmarkedMap)
	ChartPNG  = pngFormat("plot", isUnmarkedChart)
)

const pngHeaderBytes = 33 // the signature and IHDR

// pngFormat names the command in a text chunk straight after the header. The first release wrote none.
func pngFormat(command string, isUnmarked func(*io.SectionReader) bool) Format {
	chunk := []byte("tEXtSoftware\x00vkann " + command)
	mark := binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-len("tEXt")))
	mark = binary.BigEndian.AppendUint32(append(mark, chunk...), crc32.ChecksumIEEE(chunk))
	return Format{what: "PNG", extension: ".png", mark: mark, headerBytes: pngHeaderBytes, recognize: func(old *io.SectionReader) origin {
		first := head(old, pngHeaderBytes+len(mark))
		return earlierIf(len(first) > pngHeaderBytes && (bytes.Equal(first[pngHeaderBytes:], mark) || isUnmarked(old)))
	}}
}

// goCompression returns the zlib header of a PNG that Go wrote, and otherwise nothing. Such a file has
// no text chunk, and ends its data with an empty stored block, which zlib does not.
func goCompression(old *io.SectionReader) string {
	const afterBlock = 4 + 4 + 12 // the Adler checksum, the chunk's CRC, and IEND
	chunks, data, _ := bytes.Cut(head(old, 2048), []byte("IDAT"))
	block := make([]byte, 4)
	if _, err := old.ReadAt(block, old.Size()-afterBlock-4); err != nil || len(data) < 2 ||
		string(block) != "\x00\x00\xff\xff" || bytes.Contains(chunks, []byte("tEXt")) {
		return ""
	}
	return string(data[:2])
}

func isUnmarkedMap(old *io.SectionReader) bool {
	const fastest = "\x78\x01"
	return goCompression(old) == fastest
}

// isUnmarkedChart looks for a chart's white margin.
func isUnmarkedChart(old *io.SectionReader) bool {
	const usual, mostPixels, margin = "\x78\x9c", 1 << 26, 8
	size, err := png.DecodeConfig(io.NewSectionReader(old, 0, old.Size()))
	if err != nil || goCompression(old) != usual || size.Height <= margin || size.Width > mostPixels/size.Height {
		return false
	}
	picture, err := png.Decode(old)
	for x := 0; x < size.Width && err == nil; x++ {
		if slices.ContainsFunc([]int{0, size.Height - margin}, func(y int) bool { return color.GrayModel.Convert(picture.At(x, y)) != color.Gray{Y: 255} }) {
			return false
		}
	}
	return err == nil
}
