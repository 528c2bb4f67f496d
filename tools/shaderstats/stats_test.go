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
	var table strings.Builder
	expect.Must(0, report(&table, expect.Must(parse(printed("a [1]", 0, 0)))))
	expect.Equal(t, strings.Fields(strings.Split(table.String(), "\n")[1]), strings.Fields("a [1] 16 128 512 32 222 0 0 0"))

	all := expect.Must(parse(printed("a", 3, 0) + printed("b", 0, 0) + printed("c", 0, 1024)))
	expect.Refused(t, report(&table, all), "2 of 3 pipelines spill to memory:\na\nc")
	_, err := parse(printed("a", 0, 0) + marker + "silent\n")
	expect.Refused(t, err, `no "VGPRs" for silent`)
}
