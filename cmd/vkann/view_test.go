//go:build glfw && vulkan

package main

import (
	"bytes"
	"image/color"
	"image/png"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

// These need an X server, which `make test-all` starts with xvfb-run.

func TestTheWindowShowsTheClassMap(t *testing.T) {
	enter(t, "vulkan")
	vkann(t, 0, "train fuzzyart -o m.bin p.png")
	cmd, said := process("", "view --model m.bin p.png")
	expect.Must(0, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	id := strings.TrimSpace(string(expect.Must(exec.Command("timeout", "60", "xdotool", "search", "--sync", "--name", "^vkann: p.png$").Output())))

	// Each is half the pixel's colour and half its category's.
	left, middle := color.RGBA{R: 100 + 0x3f/2, G: 0x96 / 2, B: 0xe7 / 2, A: 255}, color.RGBA{R: 0xff / 2, G: 0x90 / 2, B: 100 + 0xb2/2, A: 255}
	await := func(width, height int) {
		for range 300 {
			shot, err := exec.Command("sh", "-c", "xwd -silent -id "+id+" | convert xwd:- png24:-").Output()
			if m, _ := png.Decode(bytes.NewReader(shot)); err == nil && m.Bounds().Dx() == width && m.At(5, height/2) == left && m.At(width/2, height/2) == middle {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
		t.Fatalf("a window %d wide never showed the map", width)
	}
	await(1100, 366)
	expect.Must(0, exec.Command("xdotool", "windowsize", id, "603", "400").Run())
	await(603, 400)
	_ = exec.Command("xdotool", "windowfocus", "--sync", id, "key", "Escape").Run() // the window may be gone before the key is up
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v: %s", err, said)
	}
}

func TestWatchingAMapDoesNotChangeIt(t *testing.T) {
	enter(t, "cpu")
	cmd, said := process("", "view som --close --fps 1000 --epochs 5 --label site -o seen.bin t.csv")
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	vkann(t, 0, "train som --init random --epochs 5 --label site -o m.bin t.csv")
	if read("m.bin") != read("seen.bin") {
		t.Error("the maps differ")
	}
	fails(t, "unset DISPLAY;", "view som --label site t.csv", "is there a display?")
	fails(t, "", "view som t.csv", `column "site"`)
}
