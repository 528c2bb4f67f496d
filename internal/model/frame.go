package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/vkann/vkann/internal/limits"
	"github.com/vkann/vkann/nets"
)

// The frame is the same in every version, so damage is never mistaken for a newer format.
const (
	magic      = "\x89VKANN\r\n"
	version    = 1
	frameBytes = len(magic) + 4 + 8 // then the body, then a CRC-32 of all before it
)

func writeFrame(w io.Writer, body []byte) error {
	if len(body) > limits.ModelBytes {
		return fmt.Errorf("the model has %d bytes, and the limit is %d", len(body), limits.ModelBytes)
	}
	head := binary.LittleEndian.AppendUint32([]byte(magic), version)
	head = binary.LittleEndian.AppendUint64(head, uint64(len(body)))
	for _, part := range [][]byte{head, body, binary.LittleEndian.AppendUint32(nil, checksum(head, body))} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func checksum(head, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, body)
}

func readFrame(r io.Reader) (body []byte, err error) {
	head := make([]byte, frameBytes)
	n, err := io.ReadFull(r, head)
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case !bytes.HasPrefix(head[:n], []byte(magic)):
		return nil, nets.ErrNotModel
	case n < frameBytes:
		return nil, Damaged("it ends after %d bytes", n)
	}
	length := binary.LittleEndian.Uint64(head[len(magic)+4:])
	if length > limits.ModelBytes {
		return nil, Damaged("it claims %d bytes, and the limit is %d", length, limits.ModelBytes)
	}
	// Memory follows the bytes that are there, not the claim.
	rest, err := io.ReadAll(io.LimitReader(r, int64(length)+4))
	if err != nil {
		return nil, err
	}
	if len(rest) < int(length)+4 {
		return nil, Damaged("it ends after %d of %d bytes", frameBytes+len(rest), frameBytes+int(length)+4)
	}
	body = rest[:length]
	if checksum(head, body) != binary.LittleEndian.Uint32(rest[length:]) {
		return nil, Damaged("its checksum does not match")
	}
	switch found := binary.LittleEndian.Uint32(head[len(magic):]); {
	case found > version:
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads up to %d", nets.ErrNewer, found, version)
	case found == 0:
		return nil, Damaged("there is no format version 0")
	}
	return body, nil
}

// Damaged returns an error that matches nets.ErrDamaged.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", nets.ErrDamaged, fmt.Sprintf(format, args...))
}
