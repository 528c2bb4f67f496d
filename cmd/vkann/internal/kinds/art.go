package kinds

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/cmd/vkann/internal/colors"
	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

var fuzzyART = Kind{
	Name: "fuzzyart", Serial: orderMatters, Labels: NameClusters, Scale: nets.MinMax, Schedule: new(art.DefaultConfig().Schedule),
	Tuning: "--try vigilance=0.5/0.7/0.9",
	Help: Help{"Cluster rows or pixels with Fuzzy ART",
		"  vkann train fuzzyart -o fa.bin image.png\n  vkann train fuzzyart --vigilance 0.8 --ignore id -o fa.bin sensors.csv"},
	NewTrainer: func(flags *pflag.FlagSet) Trainer { return newARTTrainer(flags, false) }, Adapt: adaptART,
}

var artmap = Kind{
	Name: "artmap", Serial: orderMatters, Labels: Required, Scale: nets.MinMax, Schedule: new(art.DefaultConfig().Schedule),
	Tuning: "--label class --try vigilance=0/0.5/0.9",
	Help: Help{"Learn classes with ARTMAP, the supervised Fuzzy ART",
		"  vkann train artmap --label Species -o iris.bin iris.csv\n  vkann train artmap --features image -o pets.bin pets/"},
	NewTrainer: func(flags *pflag.FlagSet) Trainer { return newARTTrainer(flags, true) }, Adapt: adaptART,
}

const orderMatters = "the order of the rows matters, as each changes the categories that the next one meets"

var adaptART = adapter(func(m *art.Model) trained.Model { return artModel{m, m.Vigilance()} })

type artTrainer struct {
	resumable[art.Model]
	config art.Config
}

func newARTTrainer(flags *pflag.FlagSet, supervised bool) Trainer {
	k := &artTrainer{config: art.DefaultConfig()}
	c := &k.config
	c.Supervised = supervised
	flags.Float64Var(&c.Vigilance, "vigilance", c.Vigilance, "from 0 to 1; higher gives more and smaller categories")
	flags.Float64Var(&c.Alpha, "alpha", c.Alpha, "the choice parameter, above 0")
	flags.Float64Var(&c.Beta, "beta", c.Beta, "the learning rate; 1 is fast learning")
	flags.IntVar(&c.MaxCategories, "max-categories", 0, "create at most `N` categories; rows that need more are not learned")
	return k
}

func (k *artTrainer) Configure(r *Run) error {
	if old := k.old; old != nil {
		asked := k.config
		k.config = old.Config()
		if r.Given("alpha") && asked.Alpha != k.config.Alpha {
			return usage.Errorf("--resume keeps the alpha of %s, %g: leave out --alpha", r.ResumePath, k.config.Alpha)
		}
		override(r, "vigilance", &k.config.Vigilance, asked.Vigilance)
		override(r, "beta", &k.config.Beta, asked.Beta)
		override(r, "max-categories", &k.config.MaxCategories, asked.MaxCategories)
	}
	if err := r.apply(&k.config.Schedule, &k.config.Scale); err != nil {
		return err
	}
	if !k.config.Shuffle {
		r.unusedSeed("on rows in the file's order; give --order random")
	}
	return usage.Mark(k.config.Check())
}

// The number of categories is not known beforehand.
func (k *artTrainer) Work(rows, features, _ float64) float64 {
	return 4 * rows * float64(k.config.Epochs) * features * min(rows, 500)
}

func (k *artTrainer) Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	learn := art.Train
	if old := k.old; old != nil {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	r.Console.WarnClamped(report.Clamped)
	if report.Unlearned > 0 {
		r.Console.Warn("did not learn %s that needed more than --max-categories %d; a lower --vigilance needs fewer",
			console.Count(report.Unlearned, "pattern", "patterns"), k.config.MaxCategories)
	}
	return model, nil
}

type artModel struct {
	*art.Model
	vigilance float64 // for classifying
}

func (m artModel) WithVigilance(vigilance float64) trained.Model { return artModel{m.Model, vigilance} }

func (m artModel) Summary() string { return console.Count(m.Len(), "category", "categories") }

func (m artModel) RowWork() float64 { return 4 * float64(m.Len()*len(m.Schema().Means)) }

func (m artModel) Legend() trained.Legend {
	if m.Config().Supervised {
		return trained.ClassLegend(m.Classes(), trained.Match)
	}
	return m.categoryLegend()
}

func (m artModel) categoryLegend() trained.Legend {
	return trained.Legend{
		Winners: m.Len(), Columns: []string{"category"}, Score: "match", Label: m.Label,
		Cells:  func(category int) []string { return []string{strconv.Itoa(category)} },
		Colors: func() []color.NRGBA { return colors.Classes(m.Len()) },
	}
}

func (m artModel) Export(unscaled bool) (columns []string, weights nets.Matrix) {
	columns = m.Schema().FeatureNames()
	if unscaled {
		for _, c := range m.Categories() {
			for i := range c.Low {
				weights.Values = append(weights.Values, c.Low[i]/2+c.High[i]/2)
			}
		}
	} else {
		for _, name := range columns {
			columns = append(columns, "not "+name)
		}
		for _, v := range slices.Concat(m.weightRows()...) {
			weights.Values = append(weights.Values, float32(v))
		}
	}
	weights.Rows, weights.Cols = m.Len(), len(columns)
	if unscaled && m.Scaling().Precise != nil { // whose categories' bounds float32 cannot hold
		for j, w := range m.weightRows() {
			for i := range columns {
				weights.Row(j)[i] = float32((w[i] + 1 - w[len(columns)+i]) / 2)
			}
		}
		weights = m.Scaling().Invert(weights)
	}
	return columns, weights
}

type artPredictor struct {
	*art.Classifier
	classes []int32 // of ARTMAP's categories
}

func (m artModel) StartLearning(device *nets.Device) (*trained.Learner, error) {
	return trained.NewLearner[*art.Model](m, device, m.NewLearner)
}

func (m artModel) NewPredictor(device *nets.Device, _ trained.Options) (_ trained.Predictor, err error) {
	var p artPredictor
	if m.Config().Supervised {
		p.classes = labelset.Indices(m.Classes(), m.categoryLegend().Labels())
	}
	other, err := m.Model.WithVigilance(m.vigilance)
	if err != nil {
		return nil, err
	}
	p.Classifier, err = other.NewClassifier(device)
	return p, err
}

func (p artPredictor) Predict(ctx context.Context, x nets.Matrix) (trained.Prediction, error) {
	result, err := p.Classify(ctx, x)
	return trained.Prediction{
		Winners: result.Winners, Scores: result.Scores,
		Clamped: result.Clamped, ClampedByRow: func() []int { return p.ClampedByRow(x) },
	}, err
}

func (m artModel) Details() map[string]any {
	type category struct {
		Patterns int       `json:"patterns"`
		Label    string    `json:"label,omitempty"`
		Low      []float32 `json:"low"`
		High     []float32 `json:"high"`
	}
	var categories []category
	for j, c := range m.Categories() {
		categories = append(categories, category{c.Patterns, m.Label(j), c.Low, c.High})
	}
	return map[string]any{"parameters": m.Config(), "categories": categories, "weights": m.weightRows()}
}

func (m artModel) Describe(w io.Writer) {
	config, categories := m.Config(), m.Categories()
	fmt.Fprintf(w, "settings\tvigilance %g, alpha %g, beta %g", config.Vigilance, config.Alpha, config.Beta)
	if config.MaxCategories > 0 {
		fmt.Fprintf(w, ", at most %d categories", config.MaxCategories)
	}
	trained.DescribeWinners(w, m, m.categoryLegend(), "patterns", func(j int) int { return categories[j].Patterns }, func(j, feature int) string {
		if low, high := categories[j].Low[feature], categories[j].High[feature]; low != high {
			return fmt.Sprintf("%.7g to %.7g", low, high)
		}
		return fmt.Sprintf("%.7g", categories[j].Low[feature])
	})
}

func (m artModel) weightRows() (rows [][]float64) {
	weights := m.Weights()
	for i := range weights.Rows {
		rows = append(rows, mat.Row(nil, i, weights))
	}
	return rows
}
