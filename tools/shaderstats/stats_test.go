package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func printed(name string, spilled, scratch int) string {
	return fmt.Sprintf("\n%s%s\n\nCompute Shader:\nSGPRs: 128\nVGPRs: 16\nSpilled SGPRs: 0\nSpilled VGPRs: %d\nLDS size: 512\n"+
		"Scratch size: %d\nSubgroups per SIMD: 32\nInstructions: 222\nPre-Sched VGPRs: 13\n", marker, name, spilled, scratch)
}

func TestASpillFailsTheReport(t *testing.T) {
	amd := compilers["amd"]
	var table strings.Builder
	expect.Must(0, amd.report(&table, expect.Must(amd.parse(printed("a [1]", 0, 0)))))
	expect.Equal(t, strings.Fields(strings.Split(table.String(), "\n")[1]), strings.Fields("a [1] 16 128 512 32 222 0 0 0"))

	all := expect.Must(amd.parse(printed("a", 3, 0) + printed("b", 0, 0) + printed("c", 0, 1024)))
	expect.Refused(t, amd.report(&table, all), "2 of 3 pipelines spill to memory on AMD Navi 21:\na\nc")
	_, err := amd.parse(printed("a", 0, 0) + marker + "silent\n")
	expect.Refused(t, err, `no "VGPRs" for silent`)
}

func TestASpillOnIntelFailsTheReport(t *testing.T) {
	intel := compilers["intel"]
	printed := func(name, spills string) string {
		return marker + name + "\nSIMD8 shader: 3843 instructions. 3 loops. 4435 cycles. " + spills + " spills:fills, 75 sends\n"
	}
	var table strings.Builder
	expect.Refused(t, intel.report(&table, expect.Must(intel.parse(printed("a", "0:0")+printed("b", "193:472")))), "1 of 2 pipelines spill to memory on Intel Tiger Lake:\nb")
	expect.Equal(t, strings.Fields(strings.Split(table.String(), "\n")[2]), strings.Fields("b 8 3843 4435 193 472"))
}
