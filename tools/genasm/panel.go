package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// panel is the matrix product's inner kernel: tiles of 6 rows by 16 columns, in 12 registers.
func panel() {
	const tall = 6
	routine("panel", "func(c []float32, cRow int, start []float32, startRow int, a []float32, aRow, aCol int, b []float32, bRow, rows, depth int)", func() {
		c, start, a, left := base("c"), base("start"), base("a"), whole("rows")
		aRow, aCol, bRow := step("aRow"), step("aCol"), step("bRow")
		tile := func(rows int) {
			sums, startRow := make([][2]vector, rows), step("startRow")
			for i := range sums {
				sums[i] = [2]vector{load(at(start, 0)), load(at(start, vectorBytes))}
				ADDQ(startRow, start)
			}
			// Two pointers reach three rows each.
			b, thirds := base("b"), []integer{clone(a), GP64()}
			LEAQ(Mem{Base: a, Index: aRow, Scale: 2}, thirds[1])
			ADDQ(aRow, thirds[1])
			LEAQ(Mem{Base: thirds[1], Index: aRow, Scale: 2}, a)
			ADDQ(aRow, a)
			turn := func() {
				low, high := load(at(b, 0)), load(at(b, vectorBytes))
				for i, sum := range sums {
					from := at(thirds[i/3], 0)
					if i%3 > 0 {
						from = from.Idx(aRow, uint8(i%3))
					}
					value := broadcast(from)
					VFMADD231PS(low, value, sum[0])
					VFMADD231PS(high, value, sum[1])
				}
				ADDQ(bRow, b)
				ADDQ(aCol, thirds[0])
				ADDQ(aCol, thirds[1])
			}
			depth := whole("depth")
			if rows == tall {
				while(depth, 4, func() { turn(); turn(); turn(); turn() })
			}
			while(depth, 1, turn)
			cRow := step("cRow")
			for _, sum := range sums {
				VMOVUPS(sum[0], at(c, 0))
				VMOVUPS(sum[1], at(c, vectorBytes))
				ADDQ(cRow, c)
			}
		}
		while(left, tall, func() { tile(tall) })
		for rows := 1; rows < tall; rows++ {
			when(left, rows, func() { tile(rows) })
		}
	})
}
