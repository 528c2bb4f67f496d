package parquetfile

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Two of Parquet's encodings carry counts of their own, for which the library's decoders allocate. These functions
// compare those counts with the page's before anything is decoded.

var (
	errShort = errors.New("a page ends before its values do")
	errCount = errors.New("a page's data disagrees with its count of values")
)

// checkRuns returns the runs that hold count values of a bit width, in the hybrid of run lengths and bit packing.
func checkRuns(data []byte, width, count int) ([]byte, error) {
	const group, mostPadding = 8, 1024 // writers fill up the last bit-packed run: most to a group, DuckDB to 256 values
	at := 0
	for left := int64(count); left > 0; {
		header, n := binary.Uvarint(data[at:])
		if n <= 0 || header >= 1<<33 {
			return nil, errShort
		}
		at += n
		length, size, padding := int64(header>>1), int64(width+7)/8, int64(group)
		needed := size
		if bitPacked := header&1 != 0; bitPacked {
			length, size, padding = length*group, length*int64(width), mostPadding
			needed = (min(length, left)*int64(width) + 7) / 8
		}
		switch rest := int64(len(data) - at); {
		case length > left+padding:
			return nil, errCount
		case needed > rest:
			return nil, errShort
		case size > rest: // fastparquet and Impala do not store the padding
			return slices.Concat(data, make([]byte, size-rest)), nil
		}
		at, left = at+int(size), left-length
	}
	return data[:at], nil
}

// checkDeltas passes over count delta-encoded integers, and returns what follows them.
func checkDeltas(data []byte, count int) (rest []byte, err error) {
	const mostBlock = 1 << 16
	next := func() uint64 {
		value, n := binary.Uvarint(data)
		if n <= 0 {
			err = errShort
		}
		data = data[max(n, 0):]
		return value
	}
	block, miniblocks, total, _ := next(), next(), next(), next() // the last is the first value
	if err != nil || total != uint64(count) || block > mostBlock || miniblocks == 0 || miniblocks > block {
		return nil, errCount
	}
	length := int(block / miniblocks)
	for left := count - 1; left > 0; {
		next() // the block's least delta
		if err != nil || len(data) < int(miniblocks) {
			return nil, errShort
		}
		widths := data[:miniblocks]
		data = data[miniblocks:]
		for i := 0; i < len(widths) && left > 0; i++ {
			size := length * int(widths[i]) / 8
			if widths[i] > 64 || size > len(data) {
				return nil, errShort
			}
			data, left = data[size:], left-length
		}
	}
	return data, nil
}

// checkBooleanRuns is checkRuns for values that start with their length in bytes.
func checkBooleanRuns(data []byte, count int) ([]byte, error) {
	runs, _, err := cutPrefixed(data)
	if err == nil {
		runs, err = checkRuns(runs, 1, count)
	}
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(runs))), runs...), err
}

// checkPrefixesAndSuffixes checks the two lists of lengths that incrementally encoded texts start with.
func checkPrefixesAndSuffixes(data []byte, count int) error {
	rest, err := checkDeltas(data, count)
	if err == nil {
		_, err = checkDeltas(rest, count)
	}
	return err
}
