package classmap

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Config says what an [Evaluation] does with whole maps. The zero value does nothing with them.
type Config struct {
	// Sieve, if it is above 1, is the fewest pixels that a patch keeps its class with. A classifier is then judged by the
	// sieved map, and so has no measures of its probabilities.
	Sieve int
	// Areas adds each class's area, on the maps and adjusted for their errors.
	Areas bool
	// Show, if set, is given each part of the finished maps. A classifier's scenes then need no labels.
	Show func(batch dataset.Batch, winners []int32) error
}

// NeedsEveryPixel reports whether the batches must be read without dataset.Options.LabelledOnly.
func (c Config) NeedsEveryPixel() bool { return c.Sieve > 1 || c.Areas || c.Show != nil }

// Check refuses what a model cannot give.
func (c Config) Check(m nets.Predictor) error {
	sieve, legend := message.Name("Config.Sieve"), models.Describe(m).Legend
	switch {
	case c.Sieve < 0:
		return model.Refuse("%s must be a number of pixels", sieve)
	case c.Areas && !legend.ByClass:
		return model.Refuse("%s is for a classifier, and this %s model's map does not show classes", message.Name("Config.Areas"), m.Kind())
	case c.Sieve > 1 && !legend.MakesMap():
		return model.Refuse("%s is for a map of classes or clusters, and this %s model gives only numbers", sieve, m.Kind())
	}
	return nil
}

// Evaluation is a [metrics.Evaluation] of a reader's batches, which can also judge the maps that they make.
type Evaluation struct {
	config    Config
	model     nets.Predictor
	legend    models.Legend // of the map
	output    metrics.Output
	winnersOf func(nets.Prediction) []int32

	rows   *metrics.Evaluation // from the first batch on
	sieve  *Sieve              // or nil
	sieved *metrics.Confusion
	areas  *Areas
}

// NewEvaluation prepares to measure a model.
func NewEvaluation(m nets.Predictor, config Config) (*Evaluation, error) {
	if err := config.Check(m); err != nil {
		return nil, err
	}
	own := models.Describe(m).Legend
	e := &Evaluation{config: config, model: m, output: own.Output, sieved: metrics.NewConfusion(m.Classes())}
	e.legend, e.winnersOf = own.OfMap()
	e.areas = NewAreas(e.legend.Winners)
	if config.Sieve > 1 {
		e.sieve = NewSieve(config.Sieve, e.legend.Winners, e.addFinished)
	}
	if config.Sieve > 1 && !own.ByClass && config.Show == nil {
		return nil, model.Refuse("%s changes only the measures of a classifier, and this %s model's map does not show classes", message.Name("Config.Sieve"), m.Kind())
	}
	return e, nil
}

// Add takes the next batch.
func (e *Evaluation) Add(batch dataset.Batch, p nets.Prediction) error {
	mapped := !batch.Window.Empty() && e.config.NeedsEveryPixel()
	if !mapped && (e.sieve != nil || e.config.Areas) {
		return errors.New("a sieve and areas are for maps, and these rows are not a picture's pixels")
	}
	if e.rows == nil {
		output := e.output
		output.ByClass = output.ByClass && (!mapped || e.config.Show == nil || e.config.Areas || batch.Labels != nil)
		e.rows = metrics.NewEvaluation(e.model, output)
	}
	data, judged := nets.Data{Matrix: batch.Matrix, Labels: batch.Labels, Targets: batch.Targets}, p
	if mapped && batch.Scene && batch.Labels != nil && e.output.ByClass {
		data, judged = labelledOnly(batch.Labels, p)
	}
	switch err := e.rows.Add(data, judged); {
	case err != nil || !mapped:
		return err
	case e.sieve != nil:
		return e.sieve.Add(batch, e.winnersOf(p))
	}
	return e.addFinished(batch, e.winnersOf(p))
}

// labelledOnly keeps what a classifier's measures need of the rows that have labels, as if no others had been read.
func labelledOnly(labels []string, p nets.Prediction) (data nets.Data, part nets.Prediction) {
	rows := labelset.Labelled(labels)
	data.Rows, data.Labels = len(rows), make([]string, len(rows))
	for i, row := range rows {
		data.Labels[i] = labels[row]
		part.Winners, part.Classes, part.Scores = append(part.Winners, p.Winners[row]), append(part.Classes, p.Classes[row]), append(part.Scores, p.Scores[row])
	}
	if p.Probabilities.Rows > 0 {
		part.Probabilities = p.Probabilities.Select(rows)
	}
	return data, part
}

func (e *Evaluation) addFinished(batch dataset.Batch, winners []int32) error {
	if e.sieve != nil && e.legend.ByClass {
		e.sieved.Add(batch.Labels, winners)
	}
	if e.config.Areas {
		if err := e.areas.Add(batch, winners); err != nil {
			return err
		} else if !e.areas.Placed() {
			return invalid.Errorf("it has no grid in a known reference system, so its pixels have no area")
		}
	}
	if e.config.Show == nil {
		return nil
	}
	return e.config.Show(batch, winners)
}

// Measures follows the last batch. The device is for the distances of a silhouette.
func (e *Evaluation) Measures(ctx context.Context, device *nets.Device) (metrics.Measures, error) {
	if e.rows == nil {
		return metrics.Measures{}, invalid.Errorf("there are no rows to measure")
	}
	m, err := e.rows.Measures(ctx, device)
	if err == nil && e.sieve != nil {
		err = e.sieve.Flush()
	}
	if err != nil {
		return metrics.Measures{}, err
	}
	if e.sieve != nil && e.legend.ByClass && m.Accuracy != nil {
		m = e.sieved.Measures()
	}
	if e.config.Areas {
		hectares := map[string]float64{}
		for winner := -1; winner < e.legend.Winners; winner++ {
			hectares[e.legend.Label(winner)] = e.areas.Hectares(winner)
		}
		m.AdjustAreas(hectares)
	}
	return m, nil
}

// Close frees the map that a failure has left in the sieve. Its error is nil.
func (e *Evaluation) Close() error {
	if e.sieve == nil {
		return nil
	}
	return e.sieve.Close()
}

// Caveats says where the adjusted areas are less sure than their intervals. LeftOut is from the reader's report.
func Caveats(m metrics.Measures, leftOut *dataset.LeftOut) (caveats []string) {
	if m.MapAccuracy == nil {
		return nil
	}
	if m.Unchecked != nil {
		caveats = append(caveats, fmt.Sprintf("fewer than two labelled pixels lie where the map has %.40q, so the intervals lack the errors there; add reference points", m.Unchecked))
	}
	if leftOut != nil && m.Labelled > 2*(leftOut.Of-leftOut.Outside-leftOut.NoData-leftOut.NoPixel) {
		caveats = append(caveats, "the adjusted areas take each labelled pixel as drawn at random, and those of one polygon are not, so the intervals are too narrow; use random points")
	}
	return caveats
}
