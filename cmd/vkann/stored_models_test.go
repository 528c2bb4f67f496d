package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestStoredModelsOfBothVersionsGiveTheirAnswers(t *testing.T) {
	t.Chdir("../../testdata/models/2ea5b21")
	var answers map[string]string
	expect.Must(0, json.Unmarshal([]byte(read("answers.json")), &answers))
	files := expect.Must(filepath.Glob("*.bin"))
	expect.Equal(t, len(files), 14) // seven kinds in two versions
	for _, file := range files {
		prints(t, "classify --device ref --model "+file+" rows.csv", answers[file])
	}
}
