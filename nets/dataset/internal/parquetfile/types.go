package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// cellType reads the values of one type, which are not null.
type cellType struct {
	number func(parquet.Value) float64 // nil for what is no number
	text   func(parquet.Value) string
}

// typeOf spells true and false as the file's writer does in CSV.
func typeOf(t parquet.Type, element format.SchemaElement, byPandas bool) cellType {
	logical := element.LogicalType.Value
	if l := t.LogicalType(); logical == nil && l != nil { // from the older converted type
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.DecimalType:
		return decimals(int(l.Scale))
	case *format.IntType:
		if !l.IsSigned {
			return unsigned(t.Kind())
		}
	case *format.DateType:
		return times(time.DateOnly, func(v parquet.Value) time.Time { return time.Unix(int64(v.Int32())*secondsADay, 0) })
	case *format.TimeType:
		return times("15:04:05.999999999", sinceEpoch(l.Unit))
	case *format.TimestampType:
		return times(timestampLayout, sinceEpoch(l.Unit))
	case *format.Float16Type:
		return floats(32, func(v parquet.Value) float64 { return float64(array.Half(binary.LittleEndian.Uint16(v.ByteArray()))) })
	case *format.UUIDType:
		return cellType{text: func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}}
	}
	switch t.Kind() {
	case parquet.Boolean:
		words := map[bool]string{false: "false", true: "true"}
		if byPandas {
			words = map[bool]string{false: "False", true: "True"}
		}
		return cellType{text: func(v parquet.Value) string { return words[v.Boolean()] }}
	case parquet.Int32, parquet.Int64:
		return cellType{func(v parquet.Value) float64 { return float64(whole(v)) }, func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) }}
	case parquet.Float:
		return floats(32, func(v parquet.Value) float64 { return float64(v.Float()) })
	case parquet.Double:
		return floats(64, parquet.Value.Double)
	case parquet.Int96:
		return times(timestampLayout, fromJulianDay)
	}
	return cellType{text: func(v parquet.Value) string {
		if !utf8.Valid(v.ByteArray()) {
			return hex.EncodeToString(v.ByteArray())
		}
		return string(v.ByteArray())
	}}
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(kind parquet.Kind) cellType {
	value := parquet.Value.Uint64
	if kind == parquet.Int32 {
		value = func(v parquet.Value) uint64 { return uint64(v.Uint32()) }
	}
	return cellType{func(v parquet.Value) float64 { return float64(value(v)) }, func(v parquet.Value) string { return strconv.FormatUint(value(v), 10) }}
}

func floats(bits int, number func(parquet.Value) float64) cellType {
	return cellType{number, func(v parquet.Value) string { return table.FloatText(number(v), bits) }}
}

// decimals are whole numbers over 10^scale: Parquet's own, or bytes in two's complement with the highest first.
func decimals(scale int) cellType {
	const exactScale, mostDigits = 22, 400
	scale = min(max(scale, 0), mostDigits)
	unscaled := func(v parquet.Value) *big.Int {
		if v.Kind() < parquet.ByteArray {
			return big.NewInt(whole(v))
		}
		b := v.ByteArray()
		n := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return n
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return cellType{
		func(v parquet.Value) float64 {
			n := unscaled(v)
			if n.BitLen() <= 53 && scale <= exactScale {
				return float64(n.Int64()) / math.Pow10(scale)
			}
			value, _ := new(big.Rat).SetFrac(n, divisor).Float64()
			return value
		},
		func(v parquet.Value) string { return new(big.Rat).SetFrac(unscaled(v), divisor).FloatString(scale) },
	}
}

const secondsADay, timestampLayout = 24 * 60 * 60, "2006-01-02 15:04:05.999999999"

func times(layout string, read func(parquet.Value) time.Time) cellType {
	return cellType{text: func(v parquet.Value) string { return read(v).UTC().Format(layout) }}
}

func sinceEpoch(unit format.TimeUnit) func(parquet.Value) time.Time {
	perSecond := int64(time.Second)
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		perSecond = 1e3
	case *format.MicroSeconds:
		perSecond = 1e6
	}
	return func(v parquet.Value) time.Time {
		return time.Unix(whole(v)/perSecond, whole(v)%perSecond*(int64(time.Second)/perSecond))
	}
}

// fromJulianDay reads Spark's timestamps: the nanoseconds into a day, and the day.
func fromJulianDay(v parquet.Value) time.Time {
	const unixEpoch = 2440588
	words := v.Int96()
	return time.Unix((int64(words[2])-unixEpoch)*secondsADay, int64(words[1])<<32|int64(words[0]))
}
