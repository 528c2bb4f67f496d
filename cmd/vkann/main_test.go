package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/cmd/vkann/internal/bench"
	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/internal/base/expect"
)

// TestMain lets a test run the command as a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("VKANN_TEST_AS_COMMAND") != "" {
		main()
	}
	expect.Must(0, os.Setenv("VKANN_CACHE", "off")) // never the user's; enter gives a test its own
	os.Exit(m.Run())
}

func write(name, text string) {
	expect.Must(0, os.MkdirAll(filepath.Dir(name), 0o700))
	expect.Must(0, os.WriteFile(name, []byte(text), 0o600))
}

func read(name string) string { return string(expect.Must(os.ReadFile(name))) }

func writePicture(name string, pixels ...color.Color) {
	m := image.NewNRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		m.Set(x, 0, c)
	}
	var file bytes.Buffer
	expect.Must(0, png.Encode(&file, m))
	write(name, file.String())
}

var red, blue = color.NRGBA{R: 200, A: 255}, color.NRGBA{B: 200, A: 255}

// enter moves to a new folder with a small table and picture in it.
func enter(t *testing.T, device string) {
	t.Chdir(t.TempDir())
	t.Setenv("VKANN_DEVICE", device)
	t.Setenv("VKANN_CACHE", t.TempDir())
	write("t.csv", "depth,site\n0,-1\n1,-1\n8,=2+2\n")
	writePicture("p.png", red, blue, red)
}

func onEachDevice(t *testing.T, test func(*testing.T)) {
	for _, device := range expect.Devices {
		t.Run(device, func(t *testing.T) {
			enter(t, device)
			test(t)
		})
	}
}

func vkann(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, complaints strings.Builder
	if got := run(t.Context(), strings.Fields(line), strings.NewReader("depth\n8\n"), &out, &complaints); got != status {
		t.Fatalf("%s: status %d: %s", line, got, &complaints)
	}
	return out.String(), complaints.String()
}

func prints(t *testing.T, line, want string) {
	t.Helper()
	if got, _ := vkann(t, 0, line); got != want {
		t.Errorf("%s printed\n%s\nwant\n%s", line, got, want)
	}
}

func says(t *testing.T, status int, line, want string) {
	t.Helper()
	if _, got := vkann(t, status, line); !strings.Contains(got, want) {
		t.Errorf("%s said %q, want %q", line, got, want)
	}
}

func snapshot() map[string]string {
	files := map[string]string{}
	expect.Must(0, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() {
			files[path] = read(path)
		}
		return err
	}))
	return files
}

func TestTables(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		says(t, 0, "train fuzzyart t.csv --label site --vigilance 0.75 -o m.bin", "2 categories from 3 patterns")
		write("q.csv", "note,DEPTH\na,0.5\nb,4\nc,NA\nd,9\n")
		prints(t, "classify --model m.bin --missing skip q.csv -", "category,match,label\n0,0.875,-1\n-1,0,\n,,\n1,1,'=2+2\n1,1,'=2+2\n")
		says(t, 0, "classify --model m.bin --missing mean q.csv", "filled 1 missing value with the training mean\nwarning: clamped 1 value")
		prints(t, "classify --model m.bin --missing skip --vigilance 0 -o c.npy q.csv", "")
		if got := read("c.npy"); !strings.Contains(got, "'shape': (4,)") || got[128:] != "\x00\x00\x00\x00\x00\x00\x00\x00\xfe\xff\xff\xff\x01\x00\x00\x00" {
			t.Errorf("%q", got)
		}
		matches(t, "inspect m.bin", `0 +2 +-1 +0 to 1\n1 +1 +=2\+2 +8\n`)

		write("more.csv", "site,depth\n+1,4\n")
		vkann(t, 0, "train artmap --label site -o a.bin t.csv")
		vkann(t, 0, "train artmap --resume a.bin -o a.bin more.csv")
		prints(t, "classify --model a.bin --scores more.csv", "label,confidence,p:+1,p:-1,p:=2+2\n+1,1,1,0,0\n")
		write("test.csv", "depth,site\n0,-1\n4,-1\n4,+1\n8,new\n")
		prints(t, "eval --json --model a.bin test.csv", `{"rows":4,"unmatched":0,"mean_match":1,"accuracy":0.5,"labelled":4,"kappa":0.3333333333333333,`+
			`"balanced_accuracy":0.5,"majority_share":0.5,"f1":0.3333333333333333,"classes":[`+
			`{"label":"+1","rows":1,"precision":0.5,"recall":1,"f1":0.6666666666666666,"iou":0.5},{"label":"-1","rows":2,"precision":1,"recall":0.5,"f1":0.6666666666666666,"iou":0.5},`+
			`{"label":"=2+2","rows":0,"precision":0,"recall":0,"f1":0,"iou":0},{"label":"new","rows":1,"precision":0,"recall":0,"f1":0,"iou":0}],`+
			`"confusion":[[1,0,0,0],[1,1,0,0],[0,0,0,0],[0,0,1,0]]}`+"\n")
		says(t, 1, "eval --model a.bin -", `standard input: it has no label column "site"`)
	})
}

func pixelsOf(name string) (colors []color.NRGBA) {
	m := expect.Must(png.Decode(strings.NewReader(read(name))))
	for x := range m.Bounds().Dx() {
		colors = append(colors, color.NRGBAModel.Convert(m.At(x, 0)).(color.NRGBA))
	}
	return colors
}

func TestPictures(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		vkann(t, 0, "train fuzzyart -o m.bin p.png")
		writePicture("other/P.png", blue, color.White, color.Transparent, blue)
		writePicture("p-2.png", red)
		prints(t, "classify --model m.bin p.png other/P.png p-2.png --match-map other", "category,pixels,color,file,map\n"+
			"0,2,#3f96e7,p.png,p.classes.png\n1,1,#ff90b2,p.png,p.classes.png\n"+
			"-1,1,#000000,other/P.png,P-3.classes.png\n1,2,#ff90b2,other/P.png,P-3.classes.png\n0,1,#3f96e7,p-2.png,p-2.classes.png\n")
		pink, black, white := color.NRGBA{0xff, 0x90, 0xb2, 255}, color.NRGBA{A: 255}, color.NRGBA{255, 255, 255, 255}
		if classes, matches := pixelsOf("P-3.classes.png"), pixelsOf("other/P-3.match.png"); !slices.Equal(classes, []color.NRGBA{pink, black, {}, pink}) ||
			!slices.Equal(matches, []color.NRGBA{white, black, black, white}) {
			t.Error(classes, matches)
		}

		writePicture("pets/cat/1.png", red, red)
		writePicture("pets/dog/1.png", red, blue)
		writePicture("=x.png", red, blue)
		vkann(t, 0, "train artmap --features image -o pets.bin pets")
		prints(t, "classify --model pets.bin =x.png", "file,label,confidence\n'=x.png,dog,1\n")
		matches(t, "eval --model pets.bin pets", "\naccuracy +1.0000")
	})
}

func TestManyCategoriesEachHaveAColour(t *testing.T) {
	enter(t, "cpu")
	var pixels []color.Color
	for i := range 5000 {
		pixels = append(pixels, color.NRGBA{R: uint8(i), G: uint8(i >> 8), A: 255})
	}
	writePicture("p.png", pixels...)
	vkann(t, 0, "train fuzzyart --vigilance 1 -o m.bin p.png")
	vkann(t, 0, "classify --model m.bin p.png")
	distinct := map[color.NRGBA]bool{}
	for _, c := range pixelsOf("p.classes.png") {
		distinct[c] = true
	}
	expect.Equal(t, len(distinct), 5000)
}

func TestMistakesAreNamedAndChangeNoFile(t *testing.T) {
	enter(t, "cpu")
	vkann(t, 0, "train fuzzyart --label site -o m.bin t.csv")
	vkann(t, 0, "train fuzzyart -o p.bin p.png")
	write("late.csv", "depth\n"+strings.Repeat("1\n", 1<<20)+"\x1b[2J\n")
	write("cut.bin", read("m.bin")[:100])
	write("cut.png", read("p.png")[:60])
	vkann(t, 0, "classify --model m.bin -o out.csv t.csv")
	vkann(t, 0, "classify --model p.bin p.png")
	expect.Must(0, os.Link("t.csv", "alias.csv"))
	before := snapshot()

	for line, want := range map[string]string{
		"train fuzzyart -o m.bin t.csv":                                     `t.csv: line 4, column "site"`,
		"train fuzzyart -o m.bin absent\x1b.csv":                            `absent\x1b.csv: `,
		"train fuzzyart --label site -o alias.csv t.csv":                    "alias.csv is an input",
		"train fuzzyart -o nowhere/m.bin p.png":                             "cannot write nowhere/m.bin",
		"train artmap --resume m.bin -o m.bin t.csv":                        "m.bin: its kind is fuzzyart",
		"classify --model m.bin -o out.csv late.csv":                        `late.csv: line 1048578, column "depth": "\x1b[2J"`,
		"classify --model m.bin -o m.bin t.csv":                             "m.bin is an input",
		"classify --model cut.bin t.csv":                                    "cut.bin: the model is damaged",
		"plot --model m.bin --view loss -o x.png":                           "m.bin: plot draws a som",
		"train som --label site --grid 2x2 --init out.csv -o out.csv t.csv": "out.csv is an input",
		"classify --model t.csv t.csv":                                      "t.csv: not a vkann model",
		"classify --model p.bin p.png cut.png":                              "cut.png: the picture is damaged",
		"classify --model p.bin p.png p.classes.png":                        "p.classes.png is an input",
		"classify --model p.bin -o x.png --match-map ./x.png p.png":         "two outputs",
	} {
		says(t, exitFailed, line, want)
	}
	for line, want := range map[string]string{
		"":                         "name a command",
		"clasify":                  "classify",
		"train art -o m.bin t.csv": "want fuzzyart, artmap, som",
		"train fuzzyart t.csv":     "-o MODEL",
		"train fuzzyart -o m.bin":  "at least one input",
		"train som -o m.bin t.csv --grid 9999x9999":                     "4096 units a side",
		"train som -o m.bin t.csv --topology hex --toroidal --grid 4x3": "even height",
		"plot --model m.bin -o x.pdf":                                   ".png or .svg",
		"export --model m.bin -o x.onnx":                                ".csv or .npy",
		"train artmap -o m.bin t.csv":                                   "needs labels",
		"train fuzzyart -o m.bin t.csv --nope":                          "--nope",

		"train fuzzyart -o m.bin t.csv --vigilance 2":               "want 0 to 1",
		"train fuzzyart -o m.bin t.csv --range 5:1":                 "below the high end",
		"train fuzzyart -o m.bin t.csv --range 0:1 --scale none":    "scale",
		"train fuzzyart -o m.bin t.csv --resume m.bin --scale none": "keeps the scaling",
		"train fuzzyart -o m.bin t.csv --device gpu":                "want auto, vulkan",
		"classify --model m.bin --missing zero t.csv":               "want error, skip, mean or keep",
		"classify --model m.bin --scores t.csv":                     "needs a classifier",
		"classify --model m.bin -o x.png t.csv":                     "needs a picture",
		"classify --model p.bin -o x.png p.png p.png":               "must be a folder",
		"bench nothing": "no workload",
	} {
		says(t, exitUsage, line, want)
	}
	if !maps.Equal(snapshot(), before) {
		t.Error(slices.Collect(maps.Keys(snapshot())))
	}
}

func TestAnInterruptWhileWaitingForInputLosesNothing(t *testing.T) {
	enter(t, "cpu")
	vkann(t, 0, "train knn --k 1 --label site -o m.bin t.csv")
	vkann(t, 0, "classify --model m.bin -o out.csv t.csv")
	before := snapshot()
	for _, line := range []string{"classify --model m.bin -o out.csv -", "neighbors --model m.bin -o near.csv -", "train fuzzyart -o m.bin -"} {
		s := startSession(t, line)
		s.send("depth\n")
		s.stop()
		if status := <-s.status; status != exitInterrupted || !maps.Equal(snapshot(), before) {
			t.Errorf("%s: status %d, files %v", line, status, slices.Collect(maps.Keys(snapshot())))
		}
	}
}

// longJob takes little time, but more than a core of the speed that slowCores keeps would need to repay a GPU.
const longJob = "train kmeans --clusters 100 --restarts 1 --epochs 20 -o m.bin --force wide.csv"

func slowCores(t *testing.T) {
	t.Setenv("VKANN_CACHE", "cache")
	expect.Must(0, os.Mkdir("cache", 0o700))
	write("cache/speeds.json", `{"core_operations_per_second": {"AVX2": 1e7, "AVX-512": 1e7, "NEON": 1e7, "plain Go": 1e7}, "gpus": {}}`)
	var table strings.Builder
	values, _ := blobs.Draw(2000*runtime.GOMAXPROCS(0), 10)
	for i, v := range values {
		fmt.Fprint(&table, v, map[bool]string{false: ",", true: "\n"}[i%10 == 9])
	}
	write("wide.csv", table.String())
}

func TestWithoutADriverAutoFallsBackAndVulkanRefuses(t *testing.T) {
	enter(t, "")
	slowCores(t)
	for line, want := range map[string]string{
		"train fuzzyart -o m.bin p.png": "(?s)device: cpu .* large enough to repay opening a GPU.*wrote m.bin",
		longJob:                         "(?s)device: cpu .* no GPU was found.*wrote m.bin",
		"train fuzzyart -o m.bin p.png --device vulkan": "^vkann: no Vulkan device .* install",
		"devices": "(?s)auto picks cpu.*install",
	} {
		cmd := exec.Command(expect.Must(os.Executable()), strings.Fields(line)...)
		cmd.Env = append(os.Environ(), "VKANN_TEST_AS_COMMAND=1", "VK_DRIVER_FILES=none", "VK_ICD_FILENAMES=none")
		got, err := cmd.CombinedOutput()
		if !regexp.MustCompile(want).Match(got) || (err != nil) != strings.HasSuffix(line, "vulkan") {
			t.Errorf("%s: %v: %s", line, err, got)
		}
	}
}

func TestCheckAndBench(t *testing.T) {
	enter(t, "cpu")
	matches(t, "check", `ok +art/learn/.*\n(.*\n)*\d\d+ passed, 0 failed\n$`)
	got, _ := vkann(t, 0, "bench --json fuzzyart-classify")
	var results []map[string]any
	if err := json.Unmarshal([]byte(got), &results); err != nil || len(results) != 1 {
		t.Fatal(got, err)
	}
	r := results[0]
	expect.Equal(t, []any{r["workload"], r["size"]}, []any{"fuzzyart-classify", "100000 x 16, 100 clusters"})
	if least := r["least_ms"].(float64); least <= 0 || least > r["median_ms"].(float64) || r["peak_host_mb"].(float64) < 6.4 { // the input's size
		t.Error(got)
	}
}

func TestBenchPrintsEachFigureUnderItsName(t *testing.T) {
	var table strings.Builder
	expect.Must(0, printTimings(&table, []bench.Result{
		{Workload: "gemm", Size: "8", MedianMS: 2.5, LeastMS: 1.25, Runs: 3, ComputeMS: 0.75, HostMB: 40, DeviceMB: 50, Share: 0.6, Ceiling: "bandwidth"},
	}))
	mustMatch(t, table.String(), `^workload +size +median ms +least ms +runs +compute ms +host MB +device MB +ceiling\ngemm +8 +2.50 +1.25 +3 +0.75 +40 +50 +60% bandwidth\n$`)
}
