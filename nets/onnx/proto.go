package onnx

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The few messages of onnx.proto that a perceptron needs, by their field numbers.

func message(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func text(field protowire.Number, value string) []byte { return message(field, []byte(value)) }

func varint(field protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

// Types of element.
const float32s, int64s, texts, booleans, float64s = 1, 7, 8, 9, 11

// These return fields of a GraphProto.

func initializer(name string, element int, values any, shape ...int) []byte {
	var dims []byte
	for _, dim := range shape {
		dims = append(dims, varint(1, dim)...)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // numbers always encode
	return message(5, dims, varint(2, element), text(8, name), message(9, raw))
}

func node(operator, output string, inputs []string, attributes ...[]byte) []byte {
	var named []byte
	for _, input := range inputs {
		named = append(named, text(1, input)...)
	}
	return message(1, named, text(2, output), text(4, operator), slices.Concat(attributes...))
}

func attribute(name string, value int) []byte {
	const integer = 2
	return message(5, text(1, name), varint(3, value), varint(20, integer))
}

func integersAttribute(name string, values []int) []byte {
	const integers = 7
	var fields []byte
	for _, v := range values {
		fields = append(fields, varint(8, v)...)
	}
	return message(5, text(1, name), fields, varint(20, integers))
}

func textsAttribute(name string, values []string) []byte {
	const strings = 8
	var fields []byte
	for _, v := range values {
		fields = append(fields, text(9, v)...)
	}
	return message(5, text(1, name), fields, varint(20, strings))
}

// mlDomain has the operators for categories. inMLDomain goes with a node's attributes.
const mlDomain = "ai.onnx.ml"

func inMLDomain() []byte { return text(7, mlDomain) }

const graphInput, graphOutput = 11, 12

// valueInfo declares an input or an output with any number of rows.
func valueInfo(field protowire.Number, name string, element int, columns ...int) []byte {
	shape := message(1, text(2, "N"))
	for _, count := range columns {
		shape = append(shape, message(1, varint(1, count))...)
	}
	return message(field, text(1, name), message(2, message(1, varint(1, element), message(2, shape))))
}

// modelProto is a ModelProto, of IR version 7 and operator set 13, with pairs of key and value as its metadata.
func modelProto(graph []byte, usesML bool, metadata ...string) []byte {
	file := slices.Concat(varint(1, 7), text(2, "vkann"), message(7, text(2, "mlp"), graph), message(8, varint(2, 13)))
	if usesML {
		file = append(file, message(8, text(1, mlDomain), varint(2, 2))...)
	}
	for pair := range slices.Chunk(metadata, 2) {
		file = append(file, message(14, text(1, pair[0]), text(2, pair[1]))...)
	}
	return file
}
