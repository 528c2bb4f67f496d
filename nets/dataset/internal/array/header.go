package array

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// header is what either format says before its data.
type header struct {
	element
	shape   []int
	fortran bool
	bytes   int // of the header itself
}

func (h *header) addAxis(length int64) error {
	if length > math.MaxInt {
		return fmt.Errorf("an axis has length %d, and the limit on a 32-bit target is %d", length, math.MaxInt)
	}
	h.shape = append(h.shape, int(length))
	return nil
}

const (
	npyMagic       = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
)

var errShortHeader = errors.New("it ends inside its header")

func readBytes(r io.Reader, n int) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errShortHeader
	}
	return data, err
}

func readHeader(r *bufio.Reader) (header, error) {
	if magic, _ := r.Peek(len(npyMagic)); string(magic) == npyMagic {
		return readNPY(r)
	}
	return readIDX(r)
}

// Writers differ in the order of the keys, their quotes and the last comma.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([a-zA-Z])(\d{0,4})[^'"]*['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

func readNPY(r io.Reader) (h header, err error) {
	start, err := readBytes(r, len(npyMagic)+2)
	if err != nil {
		return h, err
	}
	lengthBytes := map[byte]int{1: 2, 2: 4, 3: 4}[start[len(npyMagic)]]
	if lengthBytes == 0 {
		return h, fmt.Errorf("its .npy version is %d, and 1 to 3 are known", start[len(npyMagic)])
	}
	field, err := readBytes(r, lengthBytes)
	length := int(min(maxHeaderBytes+1, binary.LittleEndian.Uint32(append(field, 0, 0))))
	if err != nil || length > maxHeaderBytes {
		return h, errors.New("its .npy header is damaged")
	}
	text, err := readBytes(r, length)
	if err != nil {
		return h, err
	}

	kind, order, shape := npyType.FindSubmatch(text), npyOrder.FindSubmatch(text), npyShape.FindSubmatch(text)
	if order == nil || shape == nil {
		return h, errors.New("its .npy header is damaged")
	}
	if kind == nil {
		return h, errors.New("it holds records with named fields: save a plain array of numbers")
	}
	size, _ := strconv.Atoi(string(kind[3]))
	h = header{fortran: string(order[1]) == "True", bytes: len(start) + lengthBytes + length}
	if h.element, err = newElement(kind[2][0], size, string(kind[1]) == ">"); err != nil {
		return h, err
	}
	for _, digits := range strings.FieldsFunc(string(shape[1]), func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseInt(digits, 10, 64) // on overflow the largest, which is refused later
		if err := h.addAxis(n); err != nil {
			return h, err
		}
	}
	return h, nil
}

func readIDX(r io.Reader) (h header, err error) {
	start, err := readBytes(r, 4)
	if err != nil {
		return h, err
	}
	code := map[byte]string{0x08: "u1", 0x09: "i1", 0x0b: "i2", 0x0c: "i4", 0x0d: "f4", 0x0e: "f8"}[start[2]]
	if code == "" {
		return h, fmt.Errorf("its IDX type %#x is unknown", start[2])
	}
	sizes, err := readBytes(r, 4*int(start[3]))
	if err != nil {
		return h, err
	}
	for i := 0; i < len(sizes); i += 4 {
		if err := h.addAxis(int64(binary.BigEndian.Uint32(sizes[i:]))); err != nil {
			return h, err
		}
	}
	h.bytes = len(start) + len(sizes)
	h.element, err = newElement(code[0], int(code[1]-'0'), true)
	return h, err
}
