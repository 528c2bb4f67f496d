package vision_test

import (
	"errors"
	"image"
	"image/color"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/vision"
)

func TestEveryKindClassifiesAndLocatesInAPicture(t *testing.T) {
	ctx, cpu := t.Context(), nettest.Open(t, "cpu")
	data := expect.Must(vision.Pixels(square(12, 12, orange, green)))
	data.Labels = expect.Must(vision.Labels(square(12, 12, color.White, color.Black)))
	mapConfig, netConfig := som.DefaultConfig(), mlp.DefaultConfig()
	mapConfig.Width, mapConfig.Height, netConfig.Hidden, netConfig.Rate, netConfig.Epochs = 3, 1, nil, 0.2, 20
	trained := []nets.Predictor{
		nettest.Trained(art.Train(ctx, cpu, data, art.DefaultConfig())), nettest.Trained(som.Train(ctx, cpu, data, mapConfig)),
		nettest.Trained(mlp.Train(ctx, cpu, data, netConfig)), nettest.Trained(knn.Train(ctx, cpu, data, knn.DefaultConfig())),
		nettest.Trained(parzen.Train(ctx, cpu, data, parzen.Config{Sigma: 0.05})),
	}
	picture, want := square(30, 20, orange, green), make([]int32, 48*32)
	for i := range want {
		if picture.NRGBAAt(i%48, i/48) == orange {
			want[i] = 1
		}
	}
	for _, name := range expect.Devices[1:] {
		device := nettest.Open(t, name)
		for _, m := range trained {
			c := expect.Must(vision.NewClassifier(device, m))
			got, rows := expect.Must(c.Classify(ctx, picture)), expect.Must(m.Predict(ctx, device, expect.Must(vision.Pixels(picture)).Matrix))
			expect.Equal(t, []any{m.Kind(), got.Classes, got.Winners}, []any{m.Kind(), want, rows.Winners})
			expect.Within(t, 1e-4, got.Scores, rows.Scores...)

			expect.Equal(t, expect.Must(vision.Target(m, "")), "#ffffff")
			spot := expect.Must(c.Locate(ctx, picture, ""))
			expect.Within(t, 0.02, []float32{spot.X, spot.Y, spot.Confidence}, 30, 20, 1)
			expect.Equal(t, []bool{spot.Found, expect.Must(c.Locate(ctx, square(0, 0, green, green), "")).Found}, []bool{true, false})
			_, err := c.Locate(ctx, picture, "ball")
			expect.Refused(t, err, `no class "ball"`)
			c.Close()
			_, err = c.Classify(ctx, picture)
			expect.Equal(t, errors.Is(err, nets.ErrClosed), true)
		}
	}
	_, err := vision.NewClassifier(cpu, nettest.Trained(art.Train(ctx, cpu, nettest.Table(3, 0, 0, 0), art.DefaultConfig())))
	expect.Refused(t, err, "not trained on a colour picture")
}

func TestAColourThatWasConstantHasNoInfluenceOnAFusedNet(t *testing.T) {
	paint := func(blue uint8) *image.NRGBA {
		return square(12, 12, color.NRGBA{R: 200, B: blue, A: 255}, color.NRGBA{G: 200, B: blue, A: 255})
	}
	data, config := expect.Must(vision.Pixels(paint(30))), mlp.DefaultConfig()
	data.Labels, config.Hidden, config.Epochs = expect.Must(vision.Labels(square(12, 12, color.White, color.Black))), []int{3}, 2
	m := nettest.Trained(mlp.Train(t.Context(), nettest.Open(t, "cpu"), data, config))
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		c := expect.Must(vision.NewClassifier(device, m))
		defer c.Close()
		want := expect.Must(m.Predict(t.Context(), device, data.Matrix))
		expect.Within(t, 1e-4, expect.Must(c.Classify(t.Context(), paint(250))).Scores, want.Scores...)
	})
}
