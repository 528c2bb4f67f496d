package models_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// counts has three classes of whole numbers. The spans' common multiple, which Fuzzy ART's grid tries, passes 2³¹.
func counts(rows int, seed uint64) (data nets.Data) {
	spans, random := []int{255, 65_537, 40_009, 7, 1000, 99_991}, rand.New(rand.NewPCG(seed, 2))
	data.Rows, data.Cols = rows, len(spans)
	for row := range rows {
		data.Labels = append(data.Labels, fmt.Sprint(row%3))
		for j, span := range spans {
			data.Values = append(data.Values, float32(((row+j)%3*span+3*int(random.Int32N(int32(span))))/5))
		}
	}
	return data
}

// Fuzzy ART's files are the same everywhere. For the other nets, `make test-targets` compares the logs of plain Go on amd64, 386 and wasm.
func TestEveryTargetTrainsTheSameModels(t *testing.T) {
	ctx, device, data, queries := t.Context(), nettest.Open(t, "cpu"), counts(300, 1), counts(100, 2).Matrix
	artmap, net, online := art.DefaultConfig(), mlp.DefaultConfig(), som.DefaultConfig()
	artmap.Supervised, net.Epochs, online.Mode, online.Epochs = true, 10, som.Online, 3
	var checksums []uint32
	for _, m := range []nets.Predictor{
		nettest.Trained(art.Train(ctx, device, data, art.DefaultConfig())),
		nettest.Trained(art.Train(ctx, device, data, artmap)),
		nettest.Trained(som.Train(ctx, device, data, som.DefaultConfig())),
		nettest.Trained(som.Train(ctx, device, data, online)),
		nettest.Trained(kmeans.Train(ctx, device, data, kmeans.DefaultConfig())),
		nettest.Trained(mlp.Train(ctx, device, data, net)),
		nettest.Trained(parzen.Train(ctx, device, data, parzen.DefaultConfig())),
		nettest.Trained(knn.Train(ctx, device, data, knn.DefaultConfig())),
	} {
		file, answers := nettest.Saved(m), expect.Must(m.Predict(ctx, device, queries))
		checksums = append(checksums, binary.LittleEndian.Uint32(file[len(file)-4:]))
		t.Logf("checksums of %s: file %08x, answers %08x", m.Kind(), checksums[len(checksums)-1], crc32.ChecksumIEEE(fmt.Append(nil, answers)))
	}
	expect.Equal(t, checksums[:2], []uint32{0xbb131ecb, 0x0b28d98d})
}

// edited changes a released file's header, and keeps its lengths and checksum true.
func edited(name, from, to string) []byte {
	const lengthAt = 20
	file := nettest.Released(name)
	if !bytes.Contains(file, []byte(from)) {
		panic(name + " lacks " + from)
	}
	binary.LittleEndian.PutUint32(file[lengthAt:], binary.LittleEndian.Uint32(file[lengthAt:])+uint32(len(to)-len(from)))
	return nettest.Sealed(bytes.Replace(file, []byte(from), []byte(to), 1))
}

func TestSizesInAFileDoNotOverflow(t *testing.T) {
	load := func(file []byte) error {
		_, err := models.Load(bytes.NewReader(file))
		return err
	}
	file := nettest.Released("knn-v1.bin")
	long := slices.Concat(file[:12], binary.LittleEndian.AppendUint64(nil, 1<<32+uint64(len(file)-24)), file[20:])
	expect.Equal(t, errors.Is(load(long), nets.ErrDamaged), true)
	if _, err := models.Load(bytes.NewBuffer(long)); limits.ModelBytes < 1<<32 { // a stream may be as long as it claims
		expect.Refused(t, err, "and the limit on a 32-bit target is 1073741824")
	}

	expect.Refused(t, load(nettest.Sealed(slices.Concat(file[:20], []byte{0, 0, 0, 0x80}, file[24:]))), "its header runs past its end")
	expect.Refused(t, load(edited("mlp-v1.bin", `"hidden":[`, `"hidden":[65536,65536,`)), "its weights do not fit its layers")

	if err := load(edited("fuzzyart-v1.bin", `"epochs_done":`, `"epochs_done":500000000`)); strconv.IntSize == 32 {
		expect.Refused(t, err, "epochs_done is 5000000001, and the limit on a 32-bit target is 2147483647")
	} else {
		expect.Equal(t, err, nil)
	}
}

func TestARunThatAnIntCannotCountIsRefused(t *testing.T) {
	if math.MaxInt > math.MaxInt32 {
		t.Skip("needs a 32-bit int")
	}
	config := art.DefaultConfig()
	config.Epochs = 1 << 24
	expect.Refused(t, nettest.Failed(art.Train(t.Context(), nettest.Open(t, "cpu"), counts(256, 1), config)), "16777216 epochs of 256 rows pass the limit")
}
