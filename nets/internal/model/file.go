package model

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/vkann/vkann/nets"
)

// File is the contents of a model file: what all kinds share, the kind's own parameters, and named arrays.
// docs/model-file.md has the layout.
type File struct {
	Common
	parameters json.RawMessage
	arrays     []array
	err        error // of NewFile, for Write to return
}

type array struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Length int    `json:"length"`
	data   []byte
}

type header struct {
	Kind       string          `json:"kind"`
	Features   int             `json:"features"`
	Schema     nets.Schema     `json:"schema"`
	Scale      nets.Scale      `json:"scale"`
	Classes    []string        `json:"classes,omitempty"`
	Parameters json.RawMessage `json:"parameters"`
	Arrays     []array         `json:"arrays"`
	Unfinished *Unfinished     `json:"unfinished,omitempty"`
}

type number interface {
	uint8 | int32 | int64 | float32 | float64
}

var typeBytes = map[string]int{"uint8": 1, "int32": 4, "int64": 8, "float32": 4, "float64": 8}

// NewFile starts a file with a net's parameters, which become JSON.
func NewFile(common Common, parameters any) *File {
	encoded, err := json.Marshal(parameters)
	if common.Features == 0 {
		err = errUntrained
	}
	f := &File{Common: common, parameters: encoded, err: err}
	Put(f, "scale.offset", common.Scaling.Offset)
	Put(f, "scale.span", common.Scaling.Span)
	Put(f, "means", common.Schema.Means)
	if s := common.Schema; s.Least != nil {
		Put(f, "least", s.Least)
		Put(f, "greatest", s.Greatest)
	}
	if values := common.Schema.NoData; len(values) > 0 {
		Put(f, "nodata", values)
	}
	if common.Schema.Test != "" {
		Put(f, "test", []byte(common.Schema.Test))
	}
	return f
}

// Put adds an array. On a little-endian host it is not copied, and must not change until the file has been written.
func Put[T number](f *File, name string, values []T) {
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
	if !littleEndian {
		data, _ = binary.Append(nil, binary.LittleEndian, values) // numbers always encode
	}
	f.arrays = append(f.arrays, array{name, fmt.Sprintf("%T", T(0)), len(values), data})
}

// Get returns an array, which must have length values unless length is negative.
// On a little-endian host an aligned array is not copied, and shares the memory of the file.
func Get[T number](f *File, name string, length int) ([]T, error) {
	i := slices.IndexFunc(f.arrays, func(a array) bool { return a.Name == name && a.Type == fmt.Sprintf("%T", T(0)) })
	if i < 0 {
		return nil, Damaged("it has no array %q of %T", name, T(0))
	}
	if length >= 0 && f.arrays[i].Length != length {
		return nil, Damaged("array %q has %d values, not %d", name, f.arrays[i].Length, length)
	}
	data := f.arrays[i].data
	start := unsafe.Pointer(unsafe.SliceData(data))
	if littleEndian && len(data) > 0 && uintptr(start)%unsafe.Sizeof(T(0)) == 0 {
		return unsafe.Slice((*T)(start), f.arrays[i].Length), nil
	}
	values := make([]T, f.arrays[i].Length)
	_, err := binary.Decode(data, binary.LittleEndian, values)
	return values, err
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Write writes the file. The same model always gives the same bytes.
func (f *File) Write(w io.Writer) error {
	text, err := json.Marshal(header{f.Kind, f.Features, f.Schema, f.Scaling.Scale, f.Classes, f.parameters, f.arrays, f.Unfinished})
	if err := cmp.Or(f.err, err); err != nil {
		return err
	}
	parts := [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text}
	for _, a := range f.arrays {
		parts = append(parts, a.data)
	}
	return writeEnvelope(w, parts)
}

// Read reads one model, and no further. It checks what all kinds share.
func Read(r io.Reader) (*File, error) {
	body, err := readEnvelope(r)
	if err != nil {
		return nil, err
	}
	if len(body) < 4 || int64(binary.LittleEndian.Uint32(body)) > int64(len(body)-4) {
		return nil, Damaged("its header runs past its end")
	}
	end := 4 + int(binary.LittleEndian.Uint32(body))
	var h header
	if err := decodeJSON("header", body[4:end], &h); err != nil {
		return nil, err
	}
	rest := body[end:]
	for i, a := range h.Arrays {
		size := typeBytes[a.Type]
		if size == 0 || a.Length < 0 || a.Length > len(rest)/size {
			return nil, Damaged("array %q does not fit", a.Name)
		}
		h.Arrays[i].data, rest = rest[:a.Length*size], rest[a.Length*size:]
	}
	if len(rest) > 0 {
		return nil, Damaged("%d bytes follow its arrays", len(rest))
	}

	f := &File{Common: Common{Kind: h.Kind, Features: h.Features, Schema: h.Schema, Classes: h.Classes, Unfinished: h.Unfinished}, parameters: h.Parameters, arrays: h.Arrays}
	f.Scaling.Scale, f.Scaling.Transforms, f.Scaling.Precise = h.Scale, h.Schema.Transforms, slices.Sorted(maps.Keys(h.Schema.Precise))
	if err := f.readCommonArrays(); err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, Damaged("%v", err)
	}
	f.findConstants()
	return f, nil
}

func (f *File) readCommonArrays() error {
	var errs [6]error
	f.Scaling.Offset, errs[0] = Get[float64](f, "scale.offset", f.Features)
	f.Scaling.Span, errs[1] = Get[float64](f, "scale.span", f.Features)
	f.Schema.Means, errs[2] = Get[float32](f, "means", f.Features)
	if f.Has("least") {
		f.Schema.Least, errs[3] = Get[float64](f, "least", f.Features)
		f.Schema.Greatest, errs[4] = Get[float64](f, "greatest", len(f.Schema.Least))
	}
	if f.Has("nodata") {
		f.Schema.NoData, errs[5] = Get[float64](f, "nodata", -1)
	}
	if test, err := Get[uint8](f, "test", -1); err == nil {
		f.Schema.Test = string(test)
	}
	return cmp.Or(errs[:]...)
}

// Has reports whether the file has an array that may be left out.
func (f *File) Has(name string) bool {
	return slices.ContainsFunc(f.arrays, func(a array) bool { return a.Name == name })
}

// Parameters decodes the net's own part of the header.
func (f *File) Parameters(parameters any) error {
	return decodeJSON("parameters", f.parameters, parameters)
}

// decodeJSON reports bad JSON as damage. A valid number that is too large for a 32-bit int gets its own error,
// because the file is sound and would open on a 64-bit target.
func decodeJSON(part string, text []byte, value any) error {
	err := json.Unmarshal(text, value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.Int {
		if n, err := strconv.ParseInt(strings.TrimPrefix(wrong.Value, "number "), 10, 64); err == nil {
			return fmt.Errorf("the model's %s is %d, and the limit on a 32-bit target is %d", wrong.Field, n, math.MaxInt)
		}
	}
	if err != nil {
		return Damaged("its %s: %v", part, err)
	}
	return nil
}
