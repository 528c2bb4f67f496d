package model

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
)

// The envelope is the same in every version, so damage is never mistaken for a newer format.
const (
	magic         = "\x89VKANN\r\n"
	newestVersion = 3
	headBytes     = len(magic) + 4 + 8 // then the body, then a CRC-32 of all before it
)

// writeEnvelope takes the body in parts.
func writeEnvelope(w io.Writer, body [][]byte) error {
	var length int64
	for _, part := range body {
		length += int64(len(part))
	}
	if length > limits.ModelBytes {
		return fmt.Errorf("the model has %d bytes, and the limit is %d", length, limits.ModelBytes)
	}
	head := binary.LittleEndian.AppendUint32([]byte(magic), newestVersion)
	head = binary.LittleEndian.AppendUint64(head, uint64(length))
	buffered := bufio.NewWriter(w) // it keeps its first error for Flush
	for _, part := range slices.Concat([][]byte{head}, body, [][]byte{binary.LittleEndian.AppendUint32(nil, checksum(head, body...))}) {
		_, _ = buffered.Write(part)
	}
	return buffered.Flush()
}

func checksum(head []byte, body ...[]byte) uint32 {
	sum := crc32.ChecksumIEEE(head)
	for _, part := range body {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum
}

func readEnvelope(r io.Reader) (body []byte, err error) {
	head := make([]byte, headBytes)
	n, err := io.ReadFull(r, head)
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case !bytes.HasPrefix(head[:n], []byte(magic)):
		return nil, nets.ErrNotModel
	case n < headBytes:
		return nil, Damaged("it ends after %d bytes", n)
	}
	length := binary.LittleEndian.Uint64(head[len(magic)+4:])
	if length > limits.LargestModelBytes {
		return nil, Damaged("it claims %d bytes, and the limit is %d", length, int64(limits.LargestModelBytes))
	}
	if length > limits.ModelBytes {
		if there := remaining(r); there > 0 && there < int64(length) {
			return nil, Damaged("it claims %d bytes, and has %d", length, there)
		}
		return nil, fmt.Errorf("the model has %d bytes, and the limit on a 32-bit target is %d", length, limits.ModelBytes)
	}
	rest, err := readBody(r, int64(length)+4)
	if err != nil {
		return nil, err
	}
	if len(rest) < int(length)+4 {
		return nil, Damaged("it ends after %d of %d bytes", headBytes+len(rest), headBytes+int(length)+4)
	}
	body = rest[:length]
	if checksum(head, body) != binary.LittleEndian.Uint32(rest[length:]) {
		return nil, Damaged("its checksum does not match")
	}
	switch found := binary.LittleEndian.Uint32(head[len(magic):]); {
	case found > newestVersion:
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads up to %d", nets.ErrNewer, found, newestVersion)
	case found == 0:
		return nil, Damaged("there is no format version 0")
	}
	return body, nil
}

// readBody reads up to size bytes. A damaged file may claim any size, so the whole body is allocated at once only if r is
// known to hold it. It is then placed so that the arrays after the JSON header are aligned, and Get need not copy them.
func readBody(r io.Reader, size int64) ([]byte, error) {
	const word, lengthBytes = 8, 4
	if size < lengthBytes || remaining(r) < size {
		return io.ReadAll(io.LimitReader(r, size))
	}
	var headerLength [lengthBytes]byte
	if _, err := io.ReadFull(r, headerLength[:]); err != nil {
		return nil, err
	}
	shift := -(lengthBytes + binary.LittleEndian.Uint32(headerLength[:])) % word
	body := large.Make[byte](int(size + word))[shift:][:size]
	_, err := io.ReadFull(r, body[copy(body, headerLength[:]):])
	return body, err
}

// remaining counts the bytes up to a reader's end. It is 0 for a stream.
func remaining(r io.Reader) int64 {
	seeker, ok := r.(io.Seeker)
	if !ok {
		return 0
	}
	here, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0
	}
	end, _ := seeker.Seek(0, io.SeekEnd)   // 0 if it fails
	_, _ = seeker.Seek(here, io.SeekStart) // if this fails, so does the read that follows
	return end - here
}

// Damaged returns an error that matches nets.ErrDamaged.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", nets.ErrDamaged, fmt.Sprintf(format, args...))
}
