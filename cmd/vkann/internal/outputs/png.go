package outputs

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
)

// The PNG files of each command.
var (
	MapPNG    = pngFormat("classify")
	MarkedPNG = pngFormat("track")
	ChartPNG  = pngFormat("plot")
)

const pngHeaderBytes = 33 // the signature and IHDR

// pngFormat marks a file with a text chunk that names the command, straight after the header.
func pngFormat(command string) Format {
	chunk := []byte("tEXtSoftware\x00vkann " + command)
	mark := binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-len("tEXt")))
	mark = binary.BigEndian.AppendUint32(append(mark, chunk...), crc32.ChecksumIEEE(chunk))
	return Format{what: "PNG", extension: ".png", mark: mark, markOffset: pngHeaderBytes, recognize: func(old *io.SectionReader) origin {
		return earlierIf(bytes.Equal(head(io.NewSectionReader(old, pngHeaderBytes, old.Size()), len(mark)), mark))
	}}
}
