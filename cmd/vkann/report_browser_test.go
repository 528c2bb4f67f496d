//go:build browser

package main

import (
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// Each would set `ran`, or ask for a file beside the page, if it were taken for markup.
const (
	hostileLabel    = `</script><script>ran=1</script>`
	hostileColumn   = `"><img src=a.png onerror=ran=1>`
	hostileCategory = `</text><image href="b.png" onload="ran=1"/><!--`
	hostileFile     = `<svg:a><img:b>'&lt;<iframe>.csv`
)

// cellsOnScreen scrolls to a picture of the map, and finds its cells from the picture itself.
func (b *browser) cellsOnScreen(figure, corners int) (places [][2]float64) {
	image := fmt.Sprintf(`document.querySelectorAll("[data-place] img")[%d]`, figure)
	write("figure.svg", string(expect.Must(base64.StdEncoding.DecodeString(b.text(image+`.src.split(",")[1]`)))))
	var left, bottom, scale float64
	expect.Must(fmt.Sscan(b.text(`(i => { i.scrollIntoView(); const r = i.getBoundingClientRect(); return [r.left, r.bottom, r.width].join(" ") })(`+image+")"), &left, &bottom, &scale))
	var width float64
	expect.Must(fmt.Sscanf(strings.Split(read("figure.svg"), `viewBox="0 0 `)[1], "%g", &width))
	for _, cell := range readSVG(b.t, "figure.svg").cells(corners) {
		// Off centre, so that a placement that is a little wrong gives a neighbour.
		x, y := 0.15*slices.Min(cell.x)+0.85*slices.Max(cell.x), (slices.Min(cell.y)+slices.Max(cell.y))/2
		places = append(places, [2]float64{left + x*scale/width, bottom - y*scale/width})
	}
	return places
}

// unitShown waits for a frame, with which input is handled.
func (b *browser) unitShown() string {
	return b.text(`new Promise(requestAnimationFrame).then(() => (u => u.hidden ? "" :
		[u.querySelector("h3").textContent, ...[...u.querySelectorAll("tr")].map(r => r.cells[0].textContent + ": " + r.cells[1].textContent)].join("|"))(document.getElementById("unit")))`)
}

func TestAReportInABrowser(t *testing.T) {
	enter(t, "cpu")
	b := startBrowser(t)
	expectQuiet := func(page string) {
		t.Helper()
		expect.Equal(t, b.text(`[typeof ran, document.querySelectorAll("iframe, image").length, [...document.images].every(i => i.naturalWidth > 0)]`), "undefined,0,true")
		expect.Equal(t, b.text(`document.documentElement.scrollWidth <= innerWidth`), "true")
		expect.Equal(t, slices.Concat(b.requests, b.complaints), []string{page})
	}

	// The checks notice a page that does take these for markup.
	write("naive.html", `<link rel="icon" href="data:,">`+hostileLabel+hostileColumn)
	b.open("naive.html", 1280)
	expect.Equal(t, []string{b.text("ran"), b.requests[1]}, []string{"1", "a.png"})

	// A radius of 0 leaves each unit on its own rows.
	var table, start strings.Builder
	rows := csv.NewWriter(&table)
	expect.Must(0, rows.Write([]string{hostileColumn, "soil", "site"}))
	for unit := range 6 {
		soil, code, site := "clay", "0,1", "plain"
		if unit == 4 {
			soil, code, site = hostileCategory, "1,0", hostileLabel
		}
		for range unit + 1 {
			expect.Must(0, rows.Write([]string{fmt.Sprint(10.5 * float64(unit)), soil, site}))
		}
		fmt.Fprintf(&start, "%g,%s\n", 10.5*float64(unit), code)
	}
	rows.Flush()
	write(hostileFile, table.String())
	write("start.csv", start.String())
	for topology, corners := range map[string]int{"rect": 4, "hex": 6} {
		vkann(t, 0, "train som --label site --categorical soil --grid 3x2 --radius 0 --scale none --init start.csv --clusters 2 -o m.bin --topology "+topology+" "+hostileFile)
		vkann(t, 0, "report --model m.bin -o map.html "+hostileFile)
		want := "Unit 4 (x 1, y 1)|Cluster: 1|Hits in training: 5|Label: " + hostileLabel + "|Hits of the input: 5|Labels of the input: " + hostileLabel + " (5)|" +
			hostileColumn + ": 42|soil: " + hostileCategory + " (100%)"

		b.open("map.html", 1280)
		cells := b.cellsOnScreen(0, corners)
		for unit, cell := range cells[:6] {
			b.point(cell[0], cell[1])
			if got := b.unitShown(); !strings.HasPrefix(got, fmt.Sprint("Unit ", unit, " ")) || unit == 4 && got != want {
				t.Errorf("%s: pointing at unit %d shows %s", topology, unit, got)
			}
		}
		b.point(1, 1)
		expect.Equal(t, b.unitShown(), "")
		expectQuiet("map.html")

		b.open("map.html", 360)
		cell := b.cellsOnScreen(4, corners)[2] // the first component plane
		b.tap(cell[0], cell[1])
		if got := b.unitShown(); !strings.HasPrefix(got, "Unit 2 (x 2, y 0)|"+hostileColumn+": 21|") {
			t.Errorf("%s: a tap shows %s", topology, got)
		}
		expectQuiet("map.html")
	}
	for _, text := range []string{hostileLabel, hostileColumn, hostileCategory, hostileFile} {
		if !strings.Contains(b.text(`document.querySelector("main").innerText`), text) {
			t.Errorf("the page does not say %s", text)
		}
	}

	// Were markup to get in, the policy would stop it.
	write("broken.html", strings.Replace(read("map.html"), "<main>", "<main>"+hostileLabel+hostileColumn, 1))
	b.open("broken.html", 1280)
	expect.Equal(t, b.text("typeof ran"), "undefined")
	if complaints := strings.Join(b.complaints, ""); !strings.Contains(complaints, "img-src") || !strings.Contains(complaints, "script-src") {
		t.Error(complaints)
	}
}

func TestNoClusterIsHiddenOnAnyScreen(t *testing.T) {
	enter(t, "cpu")
	b, rows := startBrowser(t), "yearly income of the household,job\n"
	for i := range 24 {
		rows += fmt.Sprintf("%d,%s\n", 123456*i, []string{"self-employed", "clerk", "retired"}[i%3])
	}
	write("t.csv", rows)
	vkann(t, 0, "train kmeans --clusters 12 -o m.bin t.csv")
	vkann(t, 0, "report --model m.bin -o r.html")
	for _, width := range []int{360, 400, 639, 640, 800, 992, 1100} {
		b.open("r.html", width)
		expect.Equal(t, b.text(`[...document.querySelectorAll(".profiles thead th")].filter(c => c.offsetParent && /^\d/.test(c.textContent)).map(c => c.textContent)`), "0,1,2,3,4,5,6,7,8,9,10,11")
		expect.Equal(t, fmt.Sprint(width, b.text(`document.documentElement.scrollWidth > innerWidth`)), fmt.Sprint(width, "false"))
	}
}
