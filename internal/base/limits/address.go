//go:build !wasm

package limits

import "math/bits"

const addressBits = bits.UintSize
