package imagefile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/picture"
)

// Pillow wrote these: six flat patches of 16x16, three across, once upright.
func samples(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("../../../../testdata/pictures/patches*")
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], _ = os.ReadFile(path)
	}
	if len(files) < 15 {
		t.Fatal(paths)
	}
	return files
}

func TestEveryFormatAndOrientationGivesTheSamePicture(t *testing.T) {
	colors := [][3]float32{{200, 30, 30}, {30, 200, 30}, {30, 30, 200}, {255, 255, 255}, {0, 0, 0}, {128, 128, 128}}
	for name, file := range samples(t) {
		p, err := Decode(bytes.NewReader(file))
		if err != nil || p.Width != 48 || p.Height != 32 {
			t.Fatalf("%s: %+v, %v", name, p, err)
		}
		tolerance := 0.0
		if strings.HasSuffix(name, ".jpg") || strings.Contains(name, "lossy") {
			tolerance = 2
		}
		values, transparent := p.Rows(0, 32, 3)
		for i, want := range colors {
			got := values[3*((8+16*(i/3))*48+8+16*(i%3)):][:3]
			for band, v := range got {
				if math.Abs(float64(v-want[band])) > tolerance || v != float32(int(v)) || transparent != nil {
					t.Errorf("%s: patch %d is %v", name, i, got)
				}
			}
		}
		if _, err := Decode(bytes.NewReader(file[:len(file)/2])); err == nil {
			t.Errorf("%s: half of the file was read", name)
		}
	}
}

func encoded(m image.Image) []byte {
	var file bytes.Buffer
	expect.Must(0, png.Encode(&file, m))
	return file.Bytes()
}

func TestDepthAndAlphaAreKept(t *testing.T) {
	m := image.NewNRGBA64(image.Rect(0, 0, 2, 1))
	m.Set(0, 0, color.NRGBA64{R: 1, G: 25701, B: 65535, A: 3})
	values, transparent := expect.Must(Decode(bytes.NewReader(encoded(m)))).Rows(0, 1, 3)
	expect.Equal(t, values[:3], []float32{1.0 / 257, 25701.0 / 257, 255})
	expect.Equal(t, transparent, []bool{false, true})
}

func TestAGIFFrameKeepsItsPlace(t *testing.T) {
	var file bytes.Buffer
	frame := image.NewPaletted(image.Rect(1, 0, 2, 1), color.Palette{color.White})
	expect.Must(0, gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 3, Height: 1}}))
	values, transparent := expect.Must(Decode(&file)).Rows(0, 1, 1)
	expect.Equal(t, values[1], 255)
	expect.Equal(t, transparent, []bool{true, false, true})
}

func TestAHugeClaimIsRefusedBeforeDecoding(t *testing.T) {
	file := encoded(image.NewGray(image.Rect(0, 0, 1, 1)))
	for side, want := range map[uint64]string{100_000: "100000x100000, and it must have", 16_000: "cannot hold"} {
		binary.BigEndian.PutUint64(file[16:], side<<32|side)
		binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
		_, err := Decode(bytes.NewReader(file))
		expect.Refused(t, err, want)
	}
}

func FuzzOrientation(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file[:min(len(file), 200)])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p := &picture.Picture{Width: 3, Height: 2, At: func(x, y int) color.NRGBA64 {
			if x < 0 || x > 2 || y < 0 || y > 1 {
				t.Errorf("read pixel %d, %d", x, y)
			}
			return color.NRGBA64{}
		}}
		p = p.Turned(orientation(file))
		p.Rows(0, p.Height, 3)
	})
}
