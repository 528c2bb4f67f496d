package main

import (
	"fmt"
	"slices"
)

const vectorRegisters = 32

// half is a register of 128 bits.
type half int

// instruction is a line of arm64 assembly, before its registers are allotted.
type instruction struct {
	format   string
	operands []any
	bits     uint32 // if set, the encoding, and format is only a comment
	label    label  // if set, the line is just that
}

func (in instruction) text(allotted map[any]int) string {
	if in.label != "" {
		return fmt.Sprintf("\n%s:", in.label)
	}
	operands := slices.Clone(in.operands)
	for i, o := range operands {
		if number, ok := allotted[o]; ok {
			operands[i] = number
		}
	}
	text := fmt.Sprintf(in.format, operands...)
	if in.bits == 0 {
		return "\t" + text
	}
	for i, number := range operands {
		in.bits |= uint32(number.(int)) << []int{0, 5, 16}[i]
	}
	return fmt.Sprintf("\tWORD $0x%08x // %s", in.bits, text)
}

const copyInteger, copyHalf = "MOVD R%d, R%d", "VMOV V%d.B16, V%d.B16"

func (in instruction) copiesOntoItself(allotted map[any]int) bool {
	return (in.format == copyInteger || in.format == copyHalf) && allotted[in.operands[0]] == allotted[in.operands[1]]
}

// lastUses gives each register's last line. One that was set before a loop and is used in it lasts to the loop's end.
func lastUses(code []instruction) map[any]int {
	first, last, placed := map[any]int{}, map[any]int{}, map[label]int{}
	for line, in := range code {
		placed[in.label] = line
		for _, o := range in.operands {
			switch o := o.(type) {
			case integer, half:
				if _, seen := first[o]; !seen {
					first[o] = line
				}
				last[o] = line
			case label:
				top, backwards := placed[o]
				for r := range last {
					if backwards && first[r] < top && last[r] > top {
						last[r] = line
					}
				}
			}
		}
	}
	return last
}

// allot numbers the registers by a linear scan. A line's result may take the register of an operand that is last used there.
func allot(code []instruction) (allotted map[any]int, fits bool) {
	// R16 and R17 are the linker's, R18 is the system's, and those from R27 up are Go's.
	integersBusyUntil, halvesBusyUntil := make([]int, 27), make([]int, vectorRegisters)
	copy(integersBusyUntil[16:], []int{len(code), len(code), len(code)})
	allotted, last := map[any]int{}, lastUses(code)
	for line, in := range code {
		for _, o := range in.operands {
			end, isRegister := last[o]
			if _, done := allotted[o]; done || !isRegister {
				continue
			}
			busyUntil := integersBusyUntil
			if _, ok := o.(half); ok {
				busyUntil = halvesBusyUntil
			}
			number := slices.IndexFunc(busyUntil, func(until int) bool { return until <= line })
			if number < 0 {
				return nil, false
			}
			allotted[o], busyUntil[number] = number, max(end, line+1)
		}
	}
	return allotted, true
}
