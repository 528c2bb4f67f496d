// Package pitch draws frames of a robot-soccer match, for the tracker's tests, benchmark and manual.
package pitch

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
)

// The size of a frame.
const (
	Width  = 640
	Height = 480
)

const ballRadius = 6.5

// Ball is the ball's centre in a frame. In one frame of ten it is out of play.
func Ball(frame int) (x, y float64, inPlay bool) {
	t := float64(frame)
	return 320 + 280*math.Sin(0.21*t+0.7), 240 + 200*math.Sin(0.33*t+2), frame%10 != 9
}

func disc(m *image.NRGBA, x, y, radius float64, with color.NRGBA) {
	for row := int(y - radius); row <= int(y+radius); row++ {
		for column := int(x - radius); column <= int(x+radius); column++ {
			if math.Hypot(float64(column)-x, float64(row)-y) <= radius {
				m.SetNRGBA(column, row, with)
			}
		}
	}
}

func box(m *image.NRGBA, x, y, width, height int, with color.NRGBA) {
	draw.Draw(m, image.Rect(x, y, x+width, y+height), image.NewUniform(with), image.Point{}, draw.Src)
}

var (
	white, black = color.NRGBA{R: 255, G: 255, B: 255, A: 255}, color.NRGBA{A: 255}
	teams        = []color.NRGBA{{R: 235, G: 205, B: 40, A: 255}, {R: 40, G: 70, B: 215, A: 255}}
	shirts       = []color.NRGBA{{R: 215, G: 35, B: 45, A: 255}, {R: 90, G: 215, B: 85, A: 255}, {R: 50, G: 195, B: 205, A: 255}, {R: 195, G: 60, B: 190, A: 255}, white}
)

// Frame draws ten robots and an orange ball on a lined pitch, with uneven light and noise.
func Frame(frame int) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, Width, Height))
	box(m, 0, 0, Width, Height, white)
	for _, left := range []int{0, Width/2 + 1} {
		box(m, left, 0, Width/2-1, Height, color.NRGBA{R: 35, G: 105, B: 50, A: 255})
	}
	for degrees := range 720 {
		sin, cos := math.Sincos(float64(degrees) * math.Pi / 360)
		disc(m, Width/2+60*cos, Height/2+60*sin, 1.1, white)
	}
	for robot := range 10 {
		t := 0.1*float64(frame) + 2.4*float64(robot)
		x, y := int(310+270*math.Sin(t)), int(230+200*math.Cos(1.37*t+float64(robot)))
		box(m, x, y, 24, 24, black)
		box(m, x+2, y+2, 10, 20, teams[robot%2])
		box(m, x+12, y+2, 10, 10, shirts[robot/2])
	}
	if x, y, inPlay := Ball(frame); inPlay {
		disc(m, x, y, ballRadius, color.NRGBA{R: 250, G: 130, B: 25, A: 255})
	}
	random := rand.New(rand.NewPCG(uint64(frame), 1))
	for i, v := range m.Pix {
		if light := 0.88 + 0.12*float64(i/4%Width)/Width; i%4 < 3 {
			m.Pix[i] = uint8(max(0, min(255, light*float64(v)+4*random.NormFloat64())))
		}
	}
	return m
}

// Mask is what a person would paint: the ball's middle white, its edge left transparent, and the rest black.
func Mask(frame int) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, Width, Height))
	box(m, 0, 0, Width, Height, black)
	x, y, _ := Ball(frame)
	disc(m, x, y, ballRadius+3, color.NRGBA{})
	disc(m, x, y, ballRadius-3, white)
	return m
}
