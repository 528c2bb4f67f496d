package door

import (
	"fmt"
	"unsafe"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
)

// array is values in one piece of memory, row after row. Those of a request are the host's, and those of a reply are Go's.
type array struct {
	Address uintptr `json:"address"`
	// Type is NumPy's name for it, such as f4.
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

type element interface {
	float32 | float64 | int32 | int64 | byte | bool
}

func typeOf[T element]() string {
	switch any(*new(T)).(type) {
	case float32:
		return "f4"
	case float64:
		return "f8"
	case int32:
		return "i4"
	case int64:
		return "i8"
	case byte:
		return "u1"
	}
	return "b1"
}

// values reads the host's array in place. It is nil for no array, or one of another type.
func values[T element](a *array) []T {
	if a == nil || a.Type != typeOf[T]() {
		return nil
	}
	count := limits.Product(a.Shape...)
	if count == 0 {
		return []T{}
	}
	return unsafe.Slice(*(**T)(unsafe.Pointer(&a.Address)), count)
}

// lend lets the host copy some values, until the call ends. Without a shape they are a list. It is nil for nil.
func lend[T element](c *call, values []T, shape ...int) *array {
	if values == nil {
		return nil
	}
	if shape == nil {
		shape = []int{len(values)}
	}
	if limits.Product(shape...) != len(values) { // the host would read past them
		panic(fmt.Sprintf("%d values have no shape %v", len(values), shape))
	}
	c.pinned.Pin(unsafe.SliceData(values))
	return &array{uintptr(unsafe.Pointer(unsafe.SliceData(values))), typeOf[T](), shape}
}

// lendExactly gives a matrix in float64, with its remainders.
func lendExactly(c *call, x nets.Matrix) *array {
	exact := make([]float64, len(x.Values))
	for i, v := range x.Values {
		exact[i] = float64(v)
	}
	for j, remainders := range x.Remainders {
		for i, remainder := range remainders {
			exact[i*x.Cols+j] += remainder
		}
	}
	return lend(c, exact, x.Rows, x.Cols)
}

func lendCounts(c *call, counts []int) *array {
	wide := make([]int64, len(counts))
	for i, count := range counts {
		wide[i] = int64(count)
	}
	return lend(c, wide)
}
