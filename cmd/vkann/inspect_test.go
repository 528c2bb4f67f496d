package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func printedJSON[T any](t *testing.T, line string) (value T) {
	t.Helper()
	printed, _ := vkann(t, 0, line)
	expect.Must(0, json.Unmarshal([]byte(printed), &value))
	return value
}

// printsFields compares some keys of a JSON object, and leaves the command free to add others.
func printsFields(t *testing.T, line, want string) {
	t.Helper()
	got, wanted := printedJSON[map[string]any](t, line), map[string]any{}
	expect.Must(0, json.Unmarshal([]byte(want), &wanted))
	for key, value := range wanted {
		expect.Equal(t, []any{line, key, got[key]}, []any{line, key, value})
	}
}

func TestInspectShowsWhatWasLearned(t *testing.T) {
	enter(t, "cpu")
	const shared = `"features":1,"input":"table","columns":["depth"],"label":"site","classes":["-1","=2+2"],`
	vkann(t, 0, "train fuzzyart --label site --vigilance 0.75 -o m.bin t.csv")
	printsFields(t, "inspect --json m.bin", `{"kind":"fuzzyart",`+shared+`"scale":{"method":"minmax"},"weights":[[0,0.875],[1,0]],
		"parameters":{"vigilance":0.75,"alpha":0.05,"beta":1,"max_categories":0,"shuffle":false,"seed":1},
		"categories":[{"patterns":2,"label":"-1","low":[0],"high":[1]},{"patterns":1,"label":"=2+2","low":[8],"high":[8]}]}`)
	matches(t, "inspect m.bin", `^kind +fuzzyart, 2 categories\ninput +table\nfeatures +1: depth\nlabel +site\nclasses +2: -1, =2\+2\n`+
		`scaling +minmax\nsettings +vigilance 0.75, alpha 0.05, beta 1\n`)

	const rows = `"scale":{"method":"range","high":4},"weights":[[0],[0.25],[2]],"labels":["-1","-1","=2+2"]}`
	vkann(t, 0, "train knn --label site --k 2 --range 0:4 -o m.bin t.csv")
	printsFields(t, "inspect --json m.bin", `{"kind":"knn",`+shared+`"parameters":{"k":2,"metric":"euclidean","weights":"uniform"},`+rows)
	vkann(t, 0, "train parzen --label site --sigma 0.5 --range 0:4 -o m.bin t.csv")
	printsFields(t, "inspect --json m.bin", `{"kind":"parzen",`+shared+`"parameters":{"sigma":0.5},`+rows)
	matches(t, "inspect m.bin", `^kind +parzen, 3 windows with sigma 0.5\n(.*\n)*scaling +range 0:4\n`)

	trainKnownMap(t)
	printsFields(t, "inspect --json map.bin", `{"kind":"som","features":2,"hits":[2,1,0,0,1,1],"labels":["a","b","a","b","c","b"],
		"weights":[[0,0],[0.75,0],[0.125,0],[0.0625,0.5625],[0.625,1],[0.375,0.375]]}`)
	expect.Within(t, 1e-9, printedJSON[struct{ UMatrix []float64 }](t, "inspect --json map.bin").UMatrix, knownUMatrix...)
	matches(t, "inspect map.bin", `settings +rect, flat, manhattan distance, gaussian neighborhood\ntrained +online, epochs 1, radius 1:0.5, rate 0:0\nshown +each unit has its weights, in the data's own units\n\n`+
		`unit +x +y +hits +label +depth +flow\n0 +0 +0 +2 +a +0 +0\n1 +1 +0 +1 +b +12 +0\n2 +2 +0 +0 +a +2 +0\n3 +0 +1 +0 +b +1 +9\n`)
}

func TestAModelFileMustBeWholeAndAlone(t *testing.T) {
	released := expect.Must(filepath.Glob(expect.Must(filepath.Abs("../../testdata/models/*.bin"))))
	if len(released) < 6 {
		t.Fatal(released)
	}
	enter(t, "cpu")
	for _, path := range released {
		file := string(expect.Must(os.ReadFile(path)))
		kind, _, _ := strings.Cut(filepath.Base(path), "-")
		write("m.bin", file)
		printsFields(t, "inspect --json m.bin", `{"kind":"`+kind+`"}`)
		for damaged, want := range map[string]string{
			file + "\x00": "other data follows its checksum", file + file: "other data follows its checksum",
			file[:len(file)-1]: "it ends after", strings.Replace(file, `"kind"`, `"kInd"`, 1): "its checksum does not match",
		} {
			write("m.bin", damaged)
			says(t, exitFailed, "inspect m.bin", "m.bin: the model is damaged: "+want)
			says(t, exitFailed, "train "+kind+" --resume m.bin -o new.bin t.csv", "m.bin: the model is damaged: "+want)
		}
	}
}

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
