package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// readAll reads a file or, for the path "-", the data.
func readAll(path string, data []byte) (values []float32, labels []string, _ error) {
	s, err := source.Open(path, bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	a, err := Open(s)
	if err != nil {
		return nil, nil, err
	}
	for {
		block, err := a.Next()
		if errors.Is(err, io.EOF) {
			return values, labels, nil
		}
		if err != nil {
			return nil, nil, err
		}
		if !a.Text() {
			values = append(values, block.Floats()...)
		}
		for i := range min(block.Len(), 100) {
			labels = append(labels, block.Label(i))
		}
	}
}

func npy(descr, order, shape string, data []byte) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", descr, order, shape)
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), []byte(header), data)
}

// NumPy wrote these: 0 to 23 in shape (2, 3, 4), less 5 where the type has a sign.
func TestFilesFromNumPy(t *testing.T) {
	paths, _ := filepath.Glob("../../../../testdata/arrays/[fiu]*.npy")
	if len(paths) < 13 {
		t.Fatal(paths)
	}
	for _, path := range paths {
		first := -5
		if filepath.Base(path)[0] == 'u' {
			first = 0
		}
		values, labels, err := readAll(path, nil)
		if err != nil || len(values) != 24 {
			t.Fatal(path, values, err)
		}
		for i, v := range values {
			if v != float32(first+i) || labels[i] != fmt.Sprint(first+i) {
				t.Fatalf("%s: value %d is %v, spelled %q", path, i, v, labels[i])
			}
		}
	}
	for name, want := range map[string][]string{"text": {"07", "café", "7"}, "bool": {"1", "0", "1"}} {
		_, got, err := readAll("../../../../testdata/arrays/"+name+".npy", nil)
		expect.Equal(t, expect.Must(got, err), want)
	}
}

func TestHalfPrecision(t *testing.T) {
	for bits, want := range map[uint16]float32{1: 0x1p-24, 0x3555: 0.33325195, 0xfbff: -65504, 0x7c00: float32(math.Inf(1))} {
		expect.Equal(t, Half(bits), want)
	}
}

func TestIDX(t *testing.T) {
	got, _, err := readAll("-", []byte("\x00\x00\x0b\x02\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\xff\xfe"))
	expect.Equal(t, expect.Must(got, err), []float32{258, -2})
}

func TestFortranOrderOfAnyShapeFromAStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.OneOf(rapid.IntRange(1, 5), rapid.Just(40_000)).Draw(t, "rows") // the larger takes several blocks
		width, bands := rapid.IntRange(1, 4).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "bands")
		var data []byte
		for i := range rows * width * bands {
			row, x, band := i%rows, i/rows%width, i/rows/width
			data = binary.BigEndian.AppendUint64(data, uint64((row*width+x)*bands+band))
		}
		got, _, err := readAll("-", npy(">i8", "True", fmt.Sprintf("%d, %d, %d", rows, width, bands), data))
		if err != nil || len(got) != rows*width*bands {
			t.Fatal(len(got), err)
		}
		for i, v := range got {
			if v != float32(i) {
				t.Fatalf("value %d is %v", i, v)
			}
		}
	})
}

var refusals = map[string][]byte{
	"needs 8 bytes of data":  npy("<f4", "False", "2,", make([]byte, 7)),
	"needs 4 bytes of data":  npy("<f4", "False", "1,", make([]byte, 5)),
	"needs 128000000000 ":    npy("<f4", "True", "2000000000, 16", nil),
	"too large to be true":   npy("<f4", "False", "2000000000, 1000000", nil),
	"past the limit":         []byte("\x00\x00\x08\x03" + strings.Repeat("\x7f", 12)),
	"holds no values":        npy("<f4", "False", "3, 0", nil),
	"0 axes":                 npy("<f4", "False", "", make([]byte, 4)),
	"dtype c8":               npy("<c8", "False", "1,", make([]byte, 8)),
	"Python objects":         npy("|O", "False", "1,", nil),
	"header is damaged":      []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
	"ends inside its header": []byte("\x00\x00\x08\x03\x00"),
}

func TestAnAxisDoesNotOverflowAnInt(t *testing.T) {
	for want, data := range map[string][]byte{
		"too large to be true": npy("<f4", "False", "99999999999999999999999, 2", nil),
		"needs 17179869188 ":   npy("<f4", "False", "4294967297,", make([]byte, 4)),
		"needs 4294967295 ":    []byte("\x00\x00\x08\x01\xff\xff\xff\xff"),
	} {
		if strconv.IntSize == 32 {
			want = "the limit on a 32-bit target is 2147483647"
		}
		_, _, err := readAll("-", data)
		expect.Refused(t, err, want)
	}
}

func TestDamageIsRefusedFromFilesAndStreams(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npy")
	for want, data := range refusals {
		expect.Must(0, os.WriteFile(path, data, 0o600))
		for _, from := range []string{path, "-"} {
			_, _, err := readAll(from, data)
			expect.Refused(t, err, want)
		}
	}
}

func FuzzArray(f *testing.F) {
	for _, data := range refusals {
		f.Add(data)
	}
	f.Add(npy(">U1", "True", "2, 2", make([]byte, 16)))
	f.Add(npy("<f2", "False", "2, 1, 2", make([]byte, 8)))
	f.Add([]byte("\x00\x00\x08\x01\x00\x00\x00\x02ab"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if values, _, _ := readAll("-", data); len(values) > len(data) && data[0] != 0x1f {
			t.Errorf("%d values from %d bytes", len(values), len(data))
		}
	})
}
