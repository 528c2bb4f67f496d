package door

import (
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/som"
)

// train makes the model New of a Kind from the Rows, and goes on from Model unless that is 0. It returns the model's description, and the
// outcome. Fields may ask it for those rows' winners or clusters.
func (c *call) train() (result, error) {
	// A host's tools give every model a seed, so none is to be called unused.
	options := models.TrainOptions{
		Regression: c.Rows.Targets != nil, Folded: true, Partial: c.Partial, Classes: c.Rows.Classes, RowWeights: values[float64](c.Weights), Progress: c.setProgress, ListWinners: c.Fields != nil,
	}
	var trained *nets.Schema
	if c.Model != 0 {
		old := c.model()
		options.Resume, trained = old.Predictor, &old.schema
	}
	if c.Start != nil {
		options.Start = matrixOf(c.Start, false, nil)
	}
	kind, err := models.KindNamed(c.Kind)
	if err != nil {
		return nil, err
	}
	trainer, err := kind.NewTrainer(c.settings(), options)
	if err != nil {
		return nil, err
	}
	c.tell(trainer.Warnings)
	var data nets.Data
	if c.Rows.Paths != nil {
		data, err = c.loadStudy(trained, trainer)
	} else {
		data, err = c.data(trained, false)
	}
	if err == nil && data.Schema.GapPolicy() == nets.KeepGaps {
		err = kind.CheckKeepsGaps()
	}
	if err != nil {
		return nil, err
	}
	// The host cannot say that its rows are a series, and scikit-learn holds rows out at random.
	data.Schema.CountsConstants, data.Split = c.CountsConstants, nets.RandomSplit
	var m nets.Predictor
	job := trainer.Job(models.DataSize{Rows: data.Rows, Features: data.Cols, Classes: len(c.Rows.Classes)})
	if err := c.door.devices.Use(c.Device, job, func(device *nets.Device) (err error) {
		var notes models.Notes
		m, notes, err = trainer.Train(c.ctx, device, data)
		c.tell(notes)
		return err
	}); err != nil {
		return nil, err
	}
	held := c.hold(m)
	outcome, found := outcomeOf(m, trainer.Report)
	if c.Fields != nil && found.Winners == nil {
		found, err = c.classify(held, data.Matrix)
	}
	if c.Fields != nil {
		outcome["prediction"] = c.lendPrediction(found, data)
	}
	return result{"model": c.describe(held), "outcome": outcome}, err
}

// settings gives a setting of one text as that text, and a repeated one as its list.
func (c *call) settings() models.Settings {
	settings := models.Settings{}
	for name, texts := range c.Settings {
		settings[name] = texts
		if len(texts) == 1 {
			settings[name] = texts[0]
		}
	}
	return settings
}

// outcomeOf also gives the rows' winners and clusters, if the report lists them.
func outcomeOf(m nets.Predictor, report any) (_ result, found nets.Prediction) {
	switch r := report.(type) {
	case kmeans.Report:
		return result{"inertia": r.Inertia, "steps": r.Steps}, nets.Prediction{Winners: r.Winners, Clusters: r.Winners}
	case som.Report:
		found.Winners = r.Winners
		if clusters := m.(*som.Model).Clusters(); clusters != nil {
			for _, unit := range r.Winners {
				found.Clusters = append(found.Clusters, clusters[unit])
			}
		}
		return result{"quantization_error": r.QuantizationError, "topographic_error": r.TopographicError}, found
	case mlp.Report:
		if r.Plateau != nil {
			return result{"losses": r.Plateau.Losses, "scores": r.Plateau.Scores, "converged": r.Plateau.Reached, "held_out": len(r.HeldOut)}, found
		}
	}
	return result{}, found
}

// listSettings returns the default of each of a Kind's settings.
func (c *call) listSettings() (result, error) {
	kind, err := models.KindNamed(c.Kind)
	if err != nil {
		return nil, err
	}
	defaults := result{}
	for _, s := range slices.DeleteFunc(kind.Settings(), func(s models.Setting) bool { return s.Ignored }) {
		defaults[s.Name] = s.Default
	}
	return defaults, nil
}
