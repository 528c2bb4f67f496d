package vision_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/vision"
)

// square draws 11×11 pixels around a place, on a background.
func square(x, y int, with, on color.Color) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, 48, 32))
	draw.Draw(m, m.Rect, image.NewUniform(on), image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(x-5, y-5, x+6, y+6), image.NewUniform(with), image.Point{}, draw.Src)
	return m
}

var orange, green = color.NRGBA{R: 250, G: 130, A: 255}, color.NRGBA{G: 100, B: 40, A: 255}

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	data, err := vision.Windows(ctx, device, square(12, 12, orange, green))
	if err != nil {
		log.Panic(err)
	}
	if data.Labels, err = vision.Labels(square(12, 12, color.White, color.Black)); err != nil {
		log.Panic(err)
	}
	model, _, err := mlp.Train(ctx, device, data, mlp.DefaultConfig())
	if err != nil {
		log.Panic(err)
	}
	tracker, err := model.NewClassifier(device)
	if err != nil {
		log.Panic(err)
	}
	defer tracker.Close()
	spot, err := tracker.Locate(ctx, square(30, 20, orange, green), "#ffffff")
	fmt.Printf("%v %.0f %.0f %v\n", spot.Found, spot.X, spot.Y, err)
	// Output: true 30 20 <nil>
}

func TestWindowFeaturesByHand(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		// With the edges repeated, the left pixel's window has 4 columns of itself and 3 of the other.
		m := image.NewRGBA(image.Rect(5, 5, 7, 6))
		m.Set(5, 5, color.NRGBA{R: 70, G: 10, A: 255})
		m.Set(6, 5, color.NRGBA{G: 10, B: 140, A: 255})
		sd := float32(70 * math.Sqrt(28.0*21/49/48))
		expect.Within(t, 1e-4, expect.Must(vision.Windows(t.Context(), device, m)).Values, 40, 10, 60, sd, 0, 2*sd, 80, 30, 10, 80, sd, 0, 2*sd, 150)
		expect.Equal(t, expect.Must(vision.Pixels(m)).Values, []float32{70, 10, 0, 0, 10, 140})
		expect.Within(t, 0.01, expect.Must(vision.Whole(1, 1, false, m)).Values, 35, 10, 70)
	})
	_, err := vision.Pixels(nil)
	expect.Refused(t, err, "nil")
	_, err = vision.Whole(2, 2, true, image.NewGray(image.Rectangle{}))
	expect.Refused(t, err, "picture 1: the picture is 0x0")
}

// The small net is fused with the features, and the others are not. The tall picture has a seam between strips.
func TestAPictureGivesWhatItsRowsGive(t *testing.T) {
	tall := image.NewNRGBA(image.Rect(0, 0, 2000, 140))
	draw.Draw(tall, tall.Rect, image.NewUniform(green), image.Point{}, draw.Src)
	draw.Draw(tall, image.Rect(1000, 126, 1011, 137), image.NewUniform(orange), image.Point{}, draw.Src)
	for _, name := range expect.Devices[1:] {
		device := nettest.Open(t, name)
		windows := func(m image.Image) (nets.Data, error) { return vision.Windows(t.Context(), device, m) }
		for _, c := range []struct {
			hidden int
			rows   func(image.Image) (nets.Data, error)
		}{{3, windows}, {40, windows}, {3, vision.Pixels}, {70, vision.Pixels}} {
			data, config := expect.Must(c.rows(square(12, 12, orange, green))), mlp.DefaultConfig()
			data.Labels = expect.Must(vision.Labels(square(12, 12, color.White, color.Black)))
			config.Hidden, config.Activation, config.Rate, config.Epochs = []int{c.hidden}, nets.Tanh, 0.05, 20
			classifier := expect.Must(nettest.Trained(mlp.Train(t.Context(), device, data, config)).NewClassifier(device))
			got, want := expect.Must(classifier.ClassifyImage(t.Context(), tall)), expect.Must(classifier.Classify(t.Context(), expect.Must(c.rows(tall)).Matrix))
			expect.Equal(t, got.Classes, want.Classes)
			expect.Within(t, 1e-4, got.Scores, want.Scores...)

			spot := expect.Must(classifier.Locate(t.Context(), tall.SubImage(image.Rect(900, 100, 1100, 140)), ""))
			expect.Within(t, 0.1, []float32{spot.X, spot.Y}, 1005, 131)
			expect.Equal(t, expect.Must(classifier.Locate(t.Context(), square(0, 0, green, green), "")), nets.Spot{})
			classifier.Close()
		}
	}
}
