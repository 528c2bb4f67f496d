// Command pitch writes the tracker's example: train.jpg with its mask.png, the pictures in
// frames/, the same as raw RGB in frames.rgb, and the ball's true centres in ball.csv.
//
//	go run ./tools/pitch FOLDER
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/pitch"
)

const count = 100

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pitch FOLDER")
	}
	err := os.MkdirAll(filepath.Join(os.Args[1], "frames"), 0o755)
	write := func(name string, contents []byte) {
		err = errors.Join(err, os.WriteFile(filepath.Join(os.Args[1], name), contents, 0o644))
	}
	var mask bytes.Buffer
	err = errors.Join(err, png.Encode(&mask, pitch.Mask(0)))
	raw, centres := []byte{}, []byte("frame,x,y\n")
	for frame := range count + 1 {
		var file bytes.Buffer
		drawn := pitch.Frame(frame)
		err = errors.Join(err, jpeg.Encode(&file, drawn, &jpeg.Options{Quality: 90}))
		if frame == 0 {
			write("train.jpg", file.Bytes())
			continue
		}
		write(fmt.Sprintf("frames/%d.jpg", frame), file.Bytes())
		raw = picture.AppendRGB(raw, drawn)
		if x, y, inPlay := pitch.Ball(frame); inPlay {
			centres = fmt.Appendf(centres, "%d,%.2f,%.2f\n", frame, x, y)
		} else {
			centres = fmt.Appendf(centres, "%d,,\n", frame)
		}
	}
	write("mask.png", mask.Bytes())
	write("frames.rgb", raw)
	write("ball.csv", centres)
	if err != nil {
		log.Fatal(err)
	}
}
