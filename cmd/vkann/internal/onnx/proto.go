package onnx

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The few messages of onnx.proto that a perceptron needs, by their field numbers.

func nested(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func text(field protowire.Number, value string) []byte { return nested(field, []byte(value)) }

func whole(field protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

// Types of element.
const float32s, int64s = 1, 7

// These return fields of a GraphProto.

func initializer(name string, values []float32, shape ...int) []byte {
	var sides []byte
	for _, side := range shape {
		sides = append(sides, whole(1, side)...)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // numbers always encode
	return nested(5, sides, whole(2, float32s), text(8, name), nested(9, raw))
}

func node(operator, output string, inputs []string, attributes ...[]byte) []byte {
	var named []byte
	for _, input := range inputs {
		named = append(named, text(1, input)...)
	}
	return nested(1, named, text(2, output), text(4, operator), slices.Concat(attributes...))
}

func attribute(name string, value int) []byte {
	const integer = 2
	return nested(5, text(1, name), whole(3, value), whole(20, integer))
}

const graphInput, graphOutput = 11, 12

// port declares an input or an output with any number of rows.
func port(field protowire.Number, name string, element int, columns ...int) []byte {
	shape := nested(1, text(2, "N"))
	for _, count := range columns {
		shape = append(shape, nested(1, whole(1, count))...)
	}
	return nested(field, text(1, name), nested(2, nested(1, whole(1, element), nested(2, shape))))
}

// modelFile is a ModelProto, of IR version 7 and operator set 13, with pairs of key and value as its metadata.
func modelFile(graph []byte, metadata ...string) []byte {
	file := slices.Concat(whole(1, 7), text(2, "vkann"), nested(7, text(2, "mlp"), graph), nested(8, whole(2, 13)))
	for pair := range slices.Chunk(metadata, 2) {
		file = append(file, nested(14, text(1, pair[0]), text(2, pair[1]))...)
	}
	return file
}
