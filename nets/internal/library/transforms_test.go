package library_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/transform"
)

var recordedTransforms = nettest.Recorded[struct {
	Rows, Queries        []float32
	Targets, Predictions []float64
	Scalings             map[string]struct{ Offset, Span []float64 }
}]("sklearn-transforms.json")

func withRules(data nets.Data, texts ...string) nets.Data {
	data.Transforms = slices.Clip(data.Transforms)
	for _, text := range texts {
		data.Transforms = append(data.Transforms, expect.Must(transform.ParseRule(text)))
	}
	return data
}

// skewed has the recorded rows, with the rules that scikit-learn was given for them.
func skewed() nets.Data {
	data := nets.Data{Matrix: nettest.Table(5, slices.Clone(recordedTransforms.Rows)...).Matrix, Schema: nets.Schema{Columns: []string{"size", "count", "signal", "plain", "flag"}}}
	return withRules(data, "SIZE=log", "asinh:5", "2=log1p", "plain=none", "5=none")
}

// beforehand applies those rules, and the logarithm to any target, as a user would without them.
func beforehand(data nets.Data) nets.Data {
	data.Values, data.Transforms = slices.Clone(data.Values), nil
	for i := range data.Rows {
		row := data.Row(i)
		row[0], row[1], row[2] = float32(math.Log(float64(row[0]))), float32(math.Log1p(float64(row[1]))), float32(math.Asinh(float64(row[2])/5))
	}
	if data.Targets != nil {
		data.Targets = [][]float64{logsOf(data.Targets[0])}
	}
	return data
}

func logsOf(values []float64) (logs []float64) {
	for _, v := range values {
		logs = append(logs, math.Log(v))
	}
	return logs
}

// skewedFor gives the rows a target where the kind can learn one, and otherwise labels.
func skewedFor(kind models.Kind) nets.Data {
	data := skewed()
	if kind.Regresses {
		data.Targets, data.Schema.Targets = [][]float64{slices.Clone(recordedTransforms.Targets)}, []string{"cost"}
		return withRules(data, "cost=log")
	}
	for _, v := range recordedTransforms.Targets {
		data.Labels = append(data.Labels, strconv.FormatBool(v > 40))
	}
	return data
}

func inLogarithms(p nets.Prediction) nets.Prediction {
	if p.Values != nil {
		p.Values = [][]float64{logsOf(p.Values[0])}
	}
	return p
}

func briefly(t *testing.T, device *nets.Device, kind models.Kind, data nets.Data, resumed nets.Predictor) (nets.Predictor, error) {
	settings := map[string]models.Settings{"kmeans": {"clusters": 3}, "som": {"grid": "3x2", "epochs": 3}, "parzen": {"sigma": 0.7}, "mlp": {"hidden": 4, "epochs": 3, "activation": "tanh"}}
	trainer := expect.Must(kind.NewTrainer(settings[kind.Name], models.TrainOptions{Resume: resumed, Regression: kind.Regresses}))
	return modelOf(trainer.Train(t.Context(), device, data))
}

// inEachPlace fits a scaling to rows in memory, in a stream, on each of three ranks and, unless they need the host, on each device.
func inEachPlace(t *testing.T, data nets.Data, check func(*nets.Scaling)) {
	fit := func(device *nets.Device, data nets.Data) (*nets.Scaling, error) {
		config := som.DefaultConfig()
		config.Width, config.Height, config.Epochs = 2, 1, 1
		m, _, err := som.Train(t.Context(), device, data, config)
		if err != nil {
			return nil, err
		}
		return reloaded(m).Scaling(), nil
	}
	cpu := nettest.Open(t, "cpu")
	all := expect.Must(rankstest.Run(3, func(g ranks.Group) (*nets.Scaling, error) { return fit(cpu, nettest.Streamed(data, 0, g)) }))
	all = append(all, expect.Must(fit(cpu, data)), expect.Must(fit(cpu, nettest.Streamed(data, 1<<12, nil))))
	for i := 0; i < len(expect.Devices) && !data.Gaps && data.Remainders == nil; i++ {
		device := nettest.Open(t, expect.Devices[i])
		all = append(all, nettest.Trained(knn.Train(t.Context(), device, uploaded(device, data), knn.Config{K: 1})).Scaling())
	}
	for _, s := range all {
		check(s)
	}
}

func TestScalingsEqualScikitLearns(t *testing.T) {
	expect.Equal(t, len(recordedTransforms.Scalings), 4)
	for name, want := range recordedTransforms.Scalings {
		data := skewed()
		data.Scale.Method, data.Gaps = nets.ScaleMethod(strings.Fields(name)[0]), strings.Contains(name, "gaps")
		if !strings.Contains(name, "transformed") {
			data.Transforms = nil
		}
		for i := 0; data.Gaps && i < data.Rows; i++ {
			if i%7 == 0 {
				data.Row(i)[0] = float32(math.NaN())
			}
			if i%23 == 3 {
				data.Row(i)[2] = float32(math.NaN())
			}
		}
		inEachPlace(t, data, func(s *nets.Scaling) {
			expect.Within(t, 1e-12, s.Offset, want.Offset...)
			expect.Within(t, 1e-12, s.Span, want.Span...)
		})
	}
}

func TestQuartilesAreThoseOfTheSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, shape := range [][2]int{{2, 3}, {3, 3}, {4, 3}, {5, 3}, {1001, 6}, {18, 3000}} {
		data := nets.Data{Matrix: nets.Matrix{Rows: shape[0], Cols: shape[1]}, Scale: nets.Scale{Method: nets.Robust}}
		for i := range data.Rows * data.Cols {
			v := []float64{random.NormFloat64(), math.Round(3 * random.NormFloat64()), -math.Exp(2*random.NormFloat64()) * 1e-30}[i%3]
			data.Values = append(data.Values, float32(v))
		}
		var medians, ranges []float64
		for j := range data.Cols {
			sorted := make([]float64, data.Rows)
			for i := range sorted {
				sorted[i] = data.At(i, j)
			}
			slices.Sort(sorted)
			quantile := func(p float64) float64 {
				below, fraction := math.Modf(p * float64(data.Rows-1))
				return sorted[int(below)] + float64(fraction*(sorted[int(below)+1]-sorted[int(below)]))
			}
			medians, ranges = append(medians, quantile(0.5)), append(ranges, quantile(0.75)-quantile(0.25))
			if ranges[j] == 0 {
				ranges[j] = 1
			}
		}
		inEachPlace(t, data, func(s *nets.Scaling) {
			expect.Within(t, 0, s.Offset, medians...)
			expect.Within(t, 0, s.Span, ranges...)
		})
	}
}

func TestRobustScalingKeepsDigitsAndPassesOverRoundingAndCategories(t *testing.T) {
	const start = 1_700_000_000
	noisy := math.Nextafter32(0.3, 1)
	data := withLast(nettest.Table(4, 0.3, 1, 0, 0, noisy, 1, 0, 0, 0.3, 0, 1, 0, noisy, 1, 0, 0, 8, 0, 1, 0), start+9, start+1, start+2, start+4, start+6)
	data.Scale.Method, data.Schema.Categorical = nets.Robust, []nets.Source{{First: 1, Categories: []string{"a", "b"}}}
	inEachPlace(t, data, func(s *nets.Scaling) {
		expect.Equal(t, [][]float64{s.Offset, s.Span}, [][]float64{{float64(noisy), 0, 0, start + 4}, {1, 1, 1, 4}})
	})
	inEachPlace(t, withRules(data, "log"), func(s *nets.Scaling) {
		scaled := s.Apply(data.Matrix)
		expect.Within(t, 1e-5, scaled.Row(0), 0, 1, 0, 1.25)
		expect.Equal(t, s.Invert(scaled).At(0, 3), start+9)
	})
}

func TestATransformedPipelineEqualsScikitLearns(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		config := knn.DefaultConfig()
		config.K, config.Scale.Method = 4, nets.Robust
		data := skewedFor(expect.Must(models.KindNamed("knn")))
		m, queries := nettest.Trained(knn.Train(t.Context(), device, data, config)), nettest.Table(5, recordedTransforms.Queries...).Matrix
		expect.Within(t, 1e-9, predict(t, device, reloaded(m), queries).Values[0], recordedTransforms.Predictions...)
		expect.Within(t, 1e-9, expect.Must(m.PredictEach(t.Context(), device, queries, []int{4}))[0].Values[0], recordedTransforms.Predictions...)
		expect.Equal(t, m.Rows(true).Targets, data.Targets)
		expect.Within(t, 1e-3, m.Rows(true).Values, data.Values...)
		expect.Equal(t, data.Values, recordedTransforms.Rows)
	})
}

func TestEveryKindLearnsAsFromRowsThatWereTransformedBeforehand(t *testing.T) {
	for _, name := range expect.Devices {
		device, methods := nettest.Open(t, name), []nets.ScaleMethod{nets.Robust}
		if name == "cpu" { // the host transforms and scales for every device, so one is enough for the other scales
			methods = append(methods, nets.MinMax, nets.Standard, nets.Unit, nets.None)
		}
		for _, kind := range models.Kinds() {
			for _, method := range methods {
				t.Run(name+"/"+kind.Name+"/"+string(method), func(t *testing.T) {
					data := skewedFor(kind)
					data.Scale.Method = method
					checkAsBeforehand(t, device, kind, data)
				})
			}
		}
	}
}

func checkAsBeforehand(t *testing.T, device *nets.Device, kind models.Kind, data nets.Data) {
	first, later := data.Slice(0, 30), data.Slice(30, data.Rows)
	agree := func(m, plain nets.Predictor) {
		t.Helper()
		want := predict(t, device, plain, beforehand(data).Matrix)
		alikeToRounding(t, inLogarithms(predict(t, device, m, data.Matrix)), want)
		alikeToRounding(t, inLogarithms(predict(t, device, m, uploaded(device, data).Matrix)), want)
		alikeToRounding(t, inLogarithms(predict(t, device, m, nettest.Streamed(data, 0, nil).Matrix)), want)
	}
	train := func(data nets.Data, resumed nets.Predictor) nets.Predictor {
		return reloaded(expect.Must(briefly(t, device, kind, data, resumed)))
	}
	m, plain := train(first, nil), train(beforehand(first), nil)
	agree(m, plain)
	agree(train(uploaded(device, first), nil), plain)
	agree(train(later, m), train(beforehand(later), plain))
	if !kind.KeepsRows {
		agree(train(nettest.Streamed(first, 0, nil), nil), train(nettest.Streamed(beforehand(first), 0, nil), nil))
	}
	if !kind.LearnsRowByRow() {
		return
	}
	learn := func(m nets.Predictor, rows nets.Data) (nets.Prediction, nets.Predictor) {
		l := expect.Must(models.NewLearner(device, m))
		defer l.Close()
		learned := expect.Must(l.Learn(t.Context(), rows))
		return nets.Prediction{Winners: learned.Winners, Values: learned.Values}, expect.Must(l.Model(t.Context()))
	}
	got, m := learn(m, later)
	want, plain := learn(plain, beforehand(later))
	alikeToRounding(t, inLogarithms(got), want)
	agree(m, plain)
}

func TestAModelDescribesItselfInTheDatasOwnUnits(t *testing.T) {
	cpu, data := nettest.Open(t, "cpu"), withRules(nettest.Table(1, 0.02, 0.03, 30, 7000, 7000), "log")
	data.Scale = nets.Scale{}
	config := art.DefaultConfig()
	config.Vigilance = 0.9
	boxes := nettest.Trained(art.Train(t.Context(), cpu, data, config))
	var bounds []float32
	for _, c := range boxes.Categories() {
		bounds = append(bounds, c.Low[0], c.High[0])
	}
	expect.Equal(t, bounds, []float32{0.02, 0.03, 30, 30, 7000, 7000})
	s := boxes.Schema()
	expect.Within(t, 1e-3, []float64{s.Least[0], float64(s.Means[0]), s.Greatest[0]}, 0.02, 2806.01, 7000)
	expect.Equal(t, boxes.Scaling().Invert(nettest.Table(1, -1e6, 1e6).Matrix).Values, []float32{math.SmallestNonzeroFloat32, math.MaxFloat32})

	data.Targets = [][]float64{{1, 1, 10, 100, 10_000}}
	units := nettest.Trained(models.Train(t.Context(), cpu, "som", withRules(data, "target=log"), models.Settings{"grid": "1x1"})).(*som.Model)
	expect.Within(t, 1e-9, units.Values()[0], math.Pow(10, 7.0/5))
}

func TestFoldedWeightsTakeTransformedRows(t *testing.T) {
	cpu, kind := nettest.Open(t, "cpu"), expect.Must(models.KindNamed("mlp"))
	data := withRules(narrow(withLast(skewedFor(kind), 2024)), "flag=log")
	m := expect.Must(briefly(t, cpu, kind, data, nil)).(*mlp.Model)
	sum := func(layer mlp.Layer, row []float32) float32 {
		total := layer.Biases[0]
		for j, v := range row {
			total += v * layer.Weights.Row(j)[0]
		}
		return total
	}
	expect.Within(t, 1e-5, []float32{sum(m.UnscaledNets()[0][0], beforehand(data).Row(0))}, sum(m.Nets()[0][0], m.Scaling().Apply(data.Matrix).Row(0)))
	expect.Equal(t, predict(t, cpu, m, narrow(withLast(data, 3)).Matrix), predict(t, cpu, m, data.Matrix))
	expect.Refused(t, second(m.Predict(t.Context(), cpu, narrow(withLast(data, 0)).Matrix)), "row 1, feature 5 is 0")
	expect.Is(t, models.Describe(m).CheckUnscaled(), nets.ErrInvalid)
}

func TestAValueOutsideItsDomainIsRefusedWithItsRow(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, kind := range models.Kinds() {
			m := expect.Must(briefly(t, device, kind, skewedFor(kind), nil))
			refuses := func(data nets.Data, want string) {
				t.Helper()
				errs := []error{second(briefly(t, device, kind, data, nil)), second(briefly(t, device, kind, data, m)), second(briefly(t, device, kind, uploaded(device, data), nil))}
				if kind.LearnsRowByRow() {
					l := expect.Must(models.NewLearner(device, m))
					errs = append(errs, second(l.Learn(t.Context(), data)))
					expect.Must(0, l.Close())
				}
				if !strings.Contains(want, "target") {
					errs = append(errs, second(m.Predict(t.Context(), device, data.Matrix)), m.Scaling().Apply(data.Matrix).Err())
				}
				if !strings.Contains(want, "target") && !kind.KeepsRows {
					errs = append(errs, second(briefly(t, device, kind, nettest.Streamed(data, 0, nil), nil)))
				}
				for _, err := range errs {
					expect.Is(t, err, nets.ErrInvalid)
					expect.Refused(t, err, want)
				}
			}
			data := skewedFor(kind)
			data.Row(40)[1], data.Row(50)[0] = -1, 0
			refuses(data, "row 41, feature 2")
			if kind.Regresses {
				data = skewedFor(kind)
				data.Targets[0][8], data.Targets[0][9] = math.NaN(), 0
				refuses(data, "row 10, target 1 is 0: the transform log needs values above 0; log1p")
			}
		}
	})
}

func TestRulesFindTheirColumns(t *testing.T) {
	cpu := nettest.Open(t, "cpu")
	resolve := func(schema nets.Schema, texts ...string) (string, error) {
		data := withRules(nets.Data{Matrix: nettest.Table(4, 1, 1, 0, 2, 3, 0, 1, 4).Matrix, Targets: [][]float64{{1, 2}}, Schema: schema}, texts...)
		m, _, err := knn.Train(t.Context(), cpu, data, knn.Config{K: 1})
		if err != nil {
			return "", err
		}
		var names []string
		for _, f := range slices.Concat(m.Schema().Transforms, m.Schema().TargetTransforms) {
			names = append(names, f.String())
		}
		return strings.Join(names, " "), nil
	}
	table := nets.Schema{
		Columns: []string{"v[0]", "soil=a", "soil=b", "2"}, Targets: []string{"Sale Price"}, Layout: "-ftcf",
		Categorical: []nets.Source{{Name: "soil", First: 1, Categories: []string{"a", "b"}}},
	}
	scene := nets.Schema{Pattern: nets.Pixel, Bands: []int{7, 2, 3, 1}, BandCount: 7}
	for _, c := range []struct {
		schema      nets.Schema
		rules, want string
	}{
		{table, "log", "log none none log"}, {table, "log,none", ""}, {table, "2=none,log", "log none none none"}, {table, "log,5=none", "log none none none"},
		{table, "v=log,v=log1p", "log1p none none none"}, {table, "sale  price=log", "log"}, {table, "3=asinh:2,soil=none", "asinh:2"},
		{scene, "7=log,band 1=log1p", "log none none log1p"}, {nets.Schema{}, "feature 1=log,4=log1p,target=log", "log none none log1p log"},
	} {
		expect.Equal(t, expect.Must(resolve(c.schema, strings.Split(c.rules, ",")...)), c.want)
	}
	expect.Refused(t, second(resolve(table, "soil=log")), "holds categories")
	expect.Refused(t, second(resolve(table, "1=log")), `no feature or target is column "1"`)
	expect.Refused(t, second(resolve(scene, "4=log")), `they are "band 7" (7)`)
}

func TestAModelThatGoesOnLearningKeepsItsTransforms(t *testing.T) {
	cpu, kind := nettest.Open(t, "cpu"), expect.Must(models.KindNamed("som"))
	data := skewedFor(kind)
	m := expect.Must(briefly(t, cpu, kind, data, nil))
	expect.Refused(t, second(briefly(t, cpu, kind, withRules(data, "cost=none"), m)), "keeps its transforms")
	expect.Refused(t, second(kind.NewTrainer(models.Settings{"transform": "log"}, models.TrainOptions{Resume: m})), "keeps the transforms")
	repeated := expect.Must(briefly(t, cpu, kind, data, m))
	data.Transforms = nil
	expect.Equal(t, nettest.Saved(expect.Must(briefly(t, cpu, kind, data, m))), nettest.Saved(repeated))
}

func TestTheDatasRangeIsTransformedOrDropped(t *testing.T) {
	pixels := nettest.Table(2, 1, 255, 9, 4)
	pixels.Scale = nets.Scale{Method: nets.Range, High: 255}
	for rule, want := range map[string]nets.Scale{"log1p": {Method: nets.Range, High: math.Log(256)}, "log": {Method: nets.Standard}, "1=log1p": {Method: nets.Standard}, "none": pixels.Scale} {
		got := nettest.Trained(knn.Train(t.Context(), nettest.Open(t, "cpu"), withRules(pixels, rule), knn.Config{K: 1})).Scaling()
		expect.Equal(t, got.Method, want.Method)
		expect.Within(t, 1e-12, []float64{got.Low, got.High}, want.Low, want.High)
	}
}

func TestATargetThatOverflowsIsAnError(t *testing.T) {
	cpu, data := nettest.Open(t, "cpu"), withRules(nettest.Table(1, 1, 2, 3), "target=log")
	data.Targets = [][]float64{{1, 100, 10_000}}
	m := nettest.Trained(models.Train(t.Context(), cpu, "mlp", data, models.Settings{"hidden": "none", "epochs": 50, "rate": 0.1}))
	expect.Refused(t, second(m.Predict(t.Context(), cpu, nettest.Table(1, 2, 1e6).Matrix)), "row 2 is so far from the training data that target 1 overflows")
}

func TestATransformedRowAllocatesNothing(t *testing.T) {
	cpu, kind := nettest.Open(t, "cpu"), expect.Must(models.KindNamed("mlp"))
	c := expect.Must(models.NewClassifier(cpu, expect.Must(briefly(t, cpu, kind, skewedFor(kind), nil))))
	defer c.Close()
	row, p := skewed().Matrix.Slice(0, 1), new(nets.Prediction)
	expect.Equal(t, testing.AllocsPerRun(100, func() { expect.Must(0, c.ClassifyInto(t.Context(), row, p)) }), 0)
}

// The file holds rows of (size, count) = (1, 0), (10, 3), (100, 8) and (1000, 99), with the costs 2, 8, 50 and 800, and has k = 2.
func TestAFileWithTransformsOpensAndIsChecked(t *testing.T) {
	file := nettest.Saved(expect.Must(models.LoadFile("../../../testdata/models/knn-v3-transforms.bin")))
	m := expect.Must(models.Load(bytes.NewReader(file)))
	expect.Equal(t, m.Scaling().Method, nets.Robust)
	expect.Within(t, 1e-9, predict(t, nettest.Open(t, "cpu"), m, nettest.Table(2, 2, 1, 40, 5, 400, 40).Matrix).Values[0], 4, 20, 200)
	for _, damaged := range []string{`["log","log2p"]`, `["log"        ]`, `["log","log"  ]`, `["none","none"]`} {
		_, err := models.Load(bytes.NewReader(nettest.Sealed(bytes.Replace(file, []byte(`["log","log1p"]`), []byte(damaged), 1))))
		expect.Is(t, err, nets.ErrDamaged)
	}
}
