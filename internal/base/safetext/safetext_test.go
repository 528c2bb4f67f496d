package safetext

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestCells(t *testing.T) {
	for _, ordinary := range []string{"-1", "+1", "07", "-0.5e3", "-", "+", "A+", "a=b", "grey soil", "café", "<5", "p:x", `C:\x`, ""} {
		expect.Equal(t, Cell(ordinary), ordinary)
	}
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "-1+A1": "'-1+A1", "@SUM(A1)": "'@SUM(A1)", " =A1": "' =A1", "\t=A1": `\t=A1`, "a;=A1": `"a;'=A1"`,
		`=F("x",1)`: `"'=F(""x"",1)"`, "wet, cold": `"wet, cold"`, "\x1b[2J": `\x1b[2J`, "a\u202eb\x9b": `a\u202eb\x9b`,
	} {
		expect.Equal(t, Cell(text), want)
	}
}

func TestAnyTextStaysOneInertCellAndSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		row := Row(text, "x")
		cells, err := csv.NewReader(strings.NewReader(row)).Read()
		if err != nil || len(cells) != 2 || strings.ContainsFunc(row, active) || strings.HasPrefix(cells[0], "=") {
			t.Fatalf("%q: %v", row, err)
		}
		var encoded strings.Builder
		var back string
		if JSON(&encoded, text) != nil || json.Unmarshal([]byte(encoded.String()), &back) != nil || back != text ||
			strings.ContainsFunc(strings.TrimSuffix(encoded.String(), "\n"), active) {
			t.Fatalf("%q", encoded.String())
		}
	})
}
