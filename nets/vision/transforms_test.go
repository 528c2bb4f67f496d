package vision_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/vision"
)

func TestAFramesPixelsAreTransformed(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		frame := image.NewGray(image.Rect(0, 0, 2, 2))
		copy(frame.Pix, []uint8{2, 9, 9, 250})
		data := nettest.Labelled("aaab", expect.Must(vision.Pixels(frame)))
		m := nettest.Trained(models.Train(t.Context(), device, "mlp", data, models.Settings{"transform": "log", "hidden": 3, "epochs": 5})) // small enough to be fused
		c := expect.Must(vision.NewClassifier(device, m))
		defer c.Close()
		expect.Within(t, 1e-6, expect.Must(c.Classify(t.Context(), frame)).Scores, expect.Must(m.Predict(t.Context(), device, data.Matrix)).Scores...)

		frame.Set(1, 1, color.Black)
		_, err := c.Classify(t.Context(), frame)
		expect.Refused(t, err, `pixel x=1, y=1, "red" is 0`)
		bulk := expect.Must(models.NewBulkClassifier(device, m, models.Extras{}))
		defer bulk.Close()
		_, err = bulk.ClassifyPixels(t.Context(), expect.Must(vision.Pixels(frame)).Matrix)
		expect.Refused(t, err, "row 4, feature 1 is 0") // and it is the third colour
	})
}
