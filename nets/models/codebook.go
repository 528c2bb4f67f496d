package models

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
)

// This file has what maps and k-means share: a vector of weights for each winner.

type codebook interface {
	nets.Predictor
	Hits() []int
	Weights() nets.Matrix
	Codebook() nets.Matrix
}

func describeCodebook(m codebook, d *Description, one, many string) {
	for _, hits := range m.Hits() {
		d.TrainingRows += hits
	}
	d.RowCost = 3 * float64(d.Legend.Winners*len(m.Schema().Means))
	d.Legend.Groups = func() Groups {
		return Groups{One: one, Many: many, Counted: "training rows", Counts: m.Hits(), Label: d.Legend.Label, Centres: m.Codebook(), Shown: inUnits(m, "its weights")}
	}
	d.Weights = func(unscaled bool) ([]string, nets.Matrix) {
		if unscaled {
			return m.Schema().FeatureNames(), m.Codebook()
		}
		return m.Schema().FeatureNames(), m.Weights()
	}
}

func codebookDetails(m codebook, legend Legend, config any) map[string]any {
	details := map[string]any{"parameters": config, "hits": m.Hits(), "weights": rowsOf(m.Weights())}
	if len(m.Classes()) > 0 {
		details["labels"] = legend.Labels()
	}
	return details
}

// saySilhouettes lists the score of each number of clusters that was tried, a few to a line.
func (n *Notes) saySilhouettes(scores map[int]float64) {
	const perLine = 8
	if len(scores) == 0 {
		return
	}
	n.say("mean silhouette by number of clusters:")
	counts := slices.Sorted(maps.Keys(scores))
	for line := range slices.Chunk(counts, perLine) {
		var text strings.Builder
		for _, count := range line {
			fmt.Fprintf(&text, "%4d: %.3f", count, scores[count])
		}
		n.say("%s", text.String())
	}
	best := slices.MaxFunc(counts, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	n.say("chose %d clusters", best)
}

// useStart takes the setting "init", which is one of the kind's own words or else names a file. A resumed model has had its start.
func (t *Trainer) useStart(init, part string, words ...string) error {
	switch {
	case t.options.Start.Values != nil && (t.options.Resume != nil || t.isGiven("init")):
		return model.Refuse("%s takes the place of %s, and is for a new model", message.Name("TrainOptions.Start"), message.Name("init"))
	case t.options.Resume != nil && t.isGiven("init") && !t.options.Repeated:
		return t.refuseChange(part, "init")
	case t.options.Resume != nil || init == "" || slices.Contains(words, init):
		return nil
	case t.options.ReadWeights == nil:
		return model.Refuse("%s %.40q: want %s, or give TrainOptions.ReadWeights to read a file", message.Name("init"), init, strings.Join(words, " or "))
	}
	t.WeightsFile = init
	return nil
}

// readStart reads any file of starting weights into a Config's field, and then checks that Config.
func (t *Trainer) readStart(ctx context.Context, data nets.Data, into *nets.Matrix, config interface{ Check() error }) (err error) {
	if t.WeightsFile == "" {
		return nil
	}
	*into, err = t.options.ReadWeights(ctx, t.WeightsFile, data)
	if err != nil {
		return err
	}
	return filename.Wrap(t.WeightsFile, config.Check())
}

func asText(text string) (string, error) { return text, nil }
