package kinds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/colors"
	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

var selfOrganizingMap = Kind{
	Name: "som", Regresses: true, KeepsGaps: true, Labels: NameClusters, Scale: nets.Standard, Schedule: new(som.DefaultConfig().Schedule),
	Tuning: "--label class --try grid=8x6/16x12",
	Help: Help{"Train a self-organizing map",
		"  vkann train som -o map.bin sensors.csv\n  vkann train som --label Species --grid 12x8 --topology hex -o map.bin iris.csv"},
	NewTrainer: newSOMTrainer, Adapt: adapter(func(m *som.Model) trained.Model { return somModel{m} }),
}

type somTrainer struct {
	resumable[som.Model]
	config                             som.Config
	grid, rate, radius, init, clusters string
	initFile                           string
	animation                          *mapAnimation // under `view`
}

func newSOMTrainer(flags *pflag.FlagSet) Trainer {
	k := &somTrainer{config: som.DefaultConfig()}
	c := &k.config
	flags.StringVar(&k.grid, "grid", "", "the map's size, `WxH` (default: chosen from the data)")
	flags.StringVar((*string)(&c.Topology), "topology", string(c.Topology), "rect or hex")
	flags.BoolVar(&c.Toroidal, "toroidal", false, "join opposite edges")
	flags.StringVar((*string)(&c.Mode), "mode", string(c.Mode), "batch or online")
	flags.StringVar((*string)(&c.Metric), "metric", string(c.Metric), "euclidean, manhattan or cosine")
	flags.StringVar((*string)(&c.Neighborhood), "neighborhood", string(c.Neighborhood), "gaussian or box")
	flags.StringVar(&k.radius, "radius", "", "the neighborhood's radius, from `A:B` over the run (default: chosen from the grid)")
	flags.StringVar(&k.rate, "rate", "", "online training's rate, from `A:B` over the run (default 0.5:0.01)")
	flags.StringVar(&k.init, "init", "", "pca, random, or a `FILE` with a unit a row, in scaled space (default: pca; random for a torus)")
	flags.StringVar(&k.clusters, "clusters", "", "group the units into `K` clusters, or auto for the best silhouette")
	return k
}

func (k *somTrainer) Configure(r *Run) error {
	c := &k.config
	if r.Given("grid") {
		var err error
		if c.Width, c.Height, err = usage.ParseSize("--grid", k.grid); err != nil {
			return usage.Mark(err)
		}
	}
	if old := k.old; old != nil {
		if err := k.keepOld(r, old.Config()); err != nil {
			return err
		}
	}
	if r.Given("clusters") {
		if c.Clusters, _ = strconv.Atoi(k.clusters); k.clusters == "auto" {
			c.Clusters = som.AutoClusters
		} else if c.Clusters < 1 {
			return usage.Errorf("--clusters %q: want 1 or more, or auto", k.clusters)
		}
	}
	c.Init = som.Init(k.init)
	if c.Init != "" && c.Init != som.PCA && c.Init != som.Random {
		c.Init, k.initFile = "", k.init
		if c.Width == 0 {
			return usage.Errorf("--init %s names a file of weights, which needs --grid", k.init)
		}
		r.Outputs.Protect(k.initFile)
	}
	if err := errors.Join(setDecay(&c.Radius, "--radius", k.radius), setDecay(&c.Rate, "--rate", k.rate), r.apply(&c.Schedule, &c.Scale)); err != nil {
		return err
	}
	if c.Mode == som.Online && r.Shared {
		return usage.Errorf("--mpi cannot split --mode online: the order of the rows matters, as each moves the map that the next one meets; give --mode batch")
	}
	if c.Mode == som.Batch {
		const why = "on batch training; it is for --mode online"
		r.Unused(why, "rate")
		if c.Shuffle { // --order file asks for what happens anyway
			r.Unused(why, "order")
		}
	}
	if (k.old != nil || k.initFile != "") && c.Clusters != som.AutoClusters && (c.Mode == som.Batch || !c.Shuffle) {
		r.unusedSeed("on a map whose start is given, but for --mode online with --order random")
	}
	return usage.Mark(c.Check())
}

// keepOld starts from the old model's settings, and keeps the flags that may change.
func (k *somTrainer) keepOld(r *Run, old som.Config) error {
	asked := k.config
	k.config, k.init = old, ""
	override(r, "mode", &k.config.Mode, asked.Mode)
	override(r, "neighborhood", &k.config.Neighborhood, asked.Neighborhood)
	return r.keeps("map", map[string]bool{
		"grid": asked.Width != old.Width || asked.Height != old.Height, "topology": asked.Topology != old.Topology,
		"toroidal": asked.Toroidal != old.Toroidal, "metric": asked.Metric != old.Metric, "init": !r.repeatsCommand(),
	})
}

// setDecay takes A:B, or one number for both.
func setDecay(decay **som.Decay, flag, value string) error {
	if value == "" {
		return nil
	}
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += ":" + value
	}
	from, to, err := usage.ParsePair(flag, value)
	*decay = &som.Decay{From: from, To: to}
	return err
}

func (k *somTrainer) Work(rows, features, _ float64) float64 {
	units, epochs := cmp.Or(float64(k.config.Width*k.config.Height), min(900, 5*math.Sqrt(rows))), float64(cmp.Or(k.config.Epochs, 40))
	return 3 * rows * epochs * units * features
}

func (k *somTrainer) Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (_ nets.Predictor, err error) {
	learn := som.Train
	if old := k.old; old != nil {
		learn = old.Resume
	}
	if k.initFile != "" {
		if k.config.InitWeights, err = r.loadWeights(ctx, k.initFile, data); err != nil {
			return nil, err
		}
		if err := k.config.Check(); err != nil {
			return nil, filename.Wrap(k.initFile, err)
		}
	}
	if k.animation != nil {
		k.animation.start(ctx, k, data.Matrix)
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	r.Console.Say("quantization error %.4g, topographic error %.4g", report.QuantizationError, report.TopographicError)
	if k.animation != nil {
		err = k.animation.draw(ctx, "trained", model, data.Matrix)
	}
	return model, err
}

type somModel struct{ *som.Model }

func (m somModel) lattice() lattice.Lattice {
	c := m.Config()
	return lattice.Lattice{Width: c.Width, Height: c.Height, Hexagonal: c.Topology == som.Hex, Toroidal: c.Toroidal}
}

func (m somModel) Summary() string {
	summary := fmt.Sprintf("%dx%d units", m.Config().Width, m.Config().Height)
	if clusters := m.Clusters(); clusters != nil {
		summary += " in " + console.Count(int(slices.Max(clusters))+1, "cluster", "clusters")
	}
	return summary
}

func (m somModel) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

func (m somModel) Legend() trained.Legend {
	l := m.lattice()
	return trained.Legend{
		Winners: m.Len(), Columns: []string{"unit", "x", "y"}, Score: "distance", Scoring: trained.Distance, Label: m.Label,
		OnLattice: true, Grouping: m.grouping(),
		Colors: func() []color.NRGBA { return colors.Units(l) },
		Cells: func(unit int) []string {
			return []string{strconv.Itoa(unit), strconv.Itoa(unit % l.Width), strconv.Itoa(unit / l.Width)}
		},
	}
}

func (m somModel) Export(unscaled bool) ([]string, nets.Matrix) { return exportWeights(m, unscaled) }

type somPredictor struct {
	*som.Classifier
	values [][]float64 // of each target and unit
}

func (m somModel) StartLearning(device *nets.Device) (*trained.Learner, error) {
	return trained.NewLearner[*som.Model](m, device, m.NewLearner)
}

func (m somModel) NewPredictor(device *nets.Device, options trained.Options) (trained.Predictor, error) {
	open := m.NewWinnersClassifier
	if options.Apart {
		open = m.NewClassifier
	}
	classifier, err := open(device)
	return somPredictor{classifier, m.Values()}, err
}

func (p somPredictor) Predict(ctx context.Context, x nets.Matrix) (trained.Prediction, error) {
	result, err := p.Classify(ctx, x)
	found := trained.Prediction{Winners: result.Winners, Scores: result.Scores, ApartByRow: result.TopographicErrors}
	for _, apart := range result.TopographicErrors {
		if apart {
			found.Apart++
		}
	}
	for _, values := range p.values {
		column := make([]float64, len(result.Winners))
		for row, unit := range result.Winners {
			column[row] = values[unit]
		}
		found.Estimates = append(found.Estimates, column)
	}
	return found, err
}

func (m somModel) Details() map[string]any {
	details := codebookDetails(m, m.Config())
	details["last_run"], details["umatrix"] = m.LastRun(), m.UMatrix()
	if values := m.Values(); values != nil {
		details["values"] = values
	}
	if clusters := m.Clusters(); clusters != nil {
		byCluster := m.byCluster()
		details["clusters"], details["cluster_hits"], details["cluster_means"] = clusters, byCluster.hits, rowsOf(byCluster.Codebook())
	}
	return details
}

func (m somModel) Describe(w io.Writer) {
	c, run := m.Config(), m.LastRun()
	shape := map[bool]string{false: "flat", true: "toroidal"}[c.Toroidal]
	fmt.Fprintf(w, "settings\t%s, %s, %s distance, %s neighborhood\n", c.Topology, shape, c.Metric, c.Neighborhood)
	fmt.Fprintf(w, "trained\t%s, epochs %d, radius %g:%g", c.Mode, run.Epochs, run.Radius.From, run.Radius.To)
	if c.Mode == som.Online {
		fmt.Fprintf(w, ", rate %g:%g", run.Rate.From, run.Rate.To)
	}
	if m.Clusters() != nil { // a thousand units would bury them
		fmt.Fprint(w, "\nshown\tthe mean of each cluster's units, by their hits; --json has the units")
		trained.DescribeCodebook(w, m.byCluster(), "hits")
		return
	}
	trained.DescribeCodebook(w, m, "hits")
}
