package door

import (
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
)

// isBrief reports whether the call answers so few rows, with a model that is ready, that it needs no way to be interrupted.
func (c *call) isBrief() bool {
	const mostOperations = 1e7
	if c.Operation != "predict" && c.Operation != "neighbors" || c.Device != "auto" && c.Device != "cpu" || c.Rows.Matrix == nil {
		return false
	}
	m := c.model()
	return m != nil && m.hasAnswered.Load() && m.description.RowCost*float64(limits.Product(c.Rows.Matrix.Shape...)/len(m.schema.Means)) < mostOperations
}

// onDevice gives work the Device that suits answering some rows with a model.
func (c *call) onDevice(m *heldModel, rows int, work func(*nets.Device) error) error {
	return c.door.devices.Use(c.Device, nets.Job{Work: m.rowJob().Work.Times(float64(rows))}, work)
}

// withClassifier is onDevice, with the model on that device.
func (c *call) withClassifier(m *heldModel, rows int, work func(nets.Classifier) error) error {
	return c.onDevice(m, rows, func(device *nets.Device) error {
		classifier, err := m.classifierOn(device)
		if err != nil {
			return err
		}
		defer m.hasAnswered.Store(true)
		return work(classifier)
	})
}

// predict returns the Fields of Model's prediction for the Rows, or all that it has. If a table's reading left rows out, "rows" lists those that it kept.
func (c *call) predict() (result, error) {
	m := c.model()
	if c.Rows.Paths != nil {
		return c.predictStudy(m)
	}
	data, err := c.data(&m.schema, false)
	if err != nil {
		return nil, err
	}
	p, err := c.classify(m, data.Matrix)
	if err != nil {
		return nil, err
	}
	return c.lendPrediction(p, data), nil
}

// resultColumns is about how many values a prediction has for each row.
func (m *heldModel) resultColumns() int {
	columns := m.classes + len(m.schema.Targets)
	if index, isKNN := m.Predictor.(*knn.Model); isKNN {
		columns += index.Config().K
	}
	return columns
}

func (c *call) classify(m *heldModel, x nets.Matrix) (p nets.Prediction, _ error) {
	if err := checkResult(x.Rows, m.resultColumns()); err != nil {
		return p, err
	}
	err := c.withClassifier(m, x.Rows, func(classifier nets.Classifier) (err error) {
		p, err = classifier.Classify(c.ctx, x)
		return err
	})
	c.tell(models.ClampedNotes(p.Clamped))
	return p, err
}

// lendPrediction gives the Fields that a prediction for data has.
func (c *call) lendPrediction(p nets.Prediction, data nets.Data) result {
	fields, k := result{}, len(p.Neighbors)/data.Rows
	add := func(name string, values func() *array) {
		if c.Fields == nil || slices.Contains(c.Fields, name) {
			if a := values(); a != nil {
				fields[name] = a
			}
		}
	}
	add("winners", func() *array { return lend(c, p.Winners) })
	add("scores", func() *array { return lend(c, p.Scores) })
	add("classes", func() *array { return lend(c, p.Classes) })
	add("clusters", func() *array { return lend(c, p.Clusters) })
	add("probabilities", func() *array { return lend(c, p.Probabilities.Values, data.Rows, p.Probabilities.Cols) })
	add("values", func() *array { return lend(c, slices.Concat(p.Values...), len(p.Values), data.Rows) })
	add("log_densities", func() *array { return lend(c, p.LogDensities) })
	add("anomalies", func() *array { return lend(c, p.Anomalies) })
	add("neighbors", func() *array { return lend(c, p.Neighbors, data.Rows, k) })
	add("neighbor_distances", func() *array { return lend(c, p.NeighborDistances, data.Rows, k) })
	if data.RowNumbers != nil {
		return result{"fields": fields, "rows": lendCounts(c, data.RowNumbers)}
	}
	return result{"fields": fields}
}

// neighbors returns the K nearest rows of the k-NN model Model for each of the Rows, or all within a Radius. Without Rows, it does so for
// the model's own rows, which are not their own neighbours.
func (c *call) neighbors() (_ result, err error) {
	m, own := c.model(), !c.Rows.given()
	var queries nets.Data
	k := c.K
	if own {
		queries, k = m.Predictor.(*knn.Model).Rows(true), k+1
	} else {
		queries, err = c.data(&m.schema, false)
	}
	if err == nil {
		err = checkResult(queries.Rows, limits.Product(2, k))
	}
	if err != nil {
		return nil, err
	}
	var g knn.Graph
	if err := c.withClassifier(m, queries.Rows, func(classifier nets.Classifier) (err error) {
		if c.Radius != nil {
			g, err = classifier.(*knn.Classifier).Within(c.ctx, queries.Matrix, *c.Radius, mostValues()/4)
		} else {
			g, err = classifier.(*knn.Classifier).Nearest(c.ctx, queries.Matrix, k)
		}
		return err
	}); err != nil {
		return nil, err
	}
	if own {
		g.DropOwnRows()
	}
	return result{"starts": lend(c, g.Starts), "rows": lend(c, g.Rows), "distances": lend(c, g.Distances)}, nil
}

// distances returns how far each of the Rows is from every centre of the k-means model Model.
func (c *call) distances() (result, error) {
	m := c.model()
	centres := m.Predictor.(*kmeans.Model)
	data, err := c.data(&m.schema, false)
	if err == nil {
		err = checkResult(data.Rows, centres.Len())
	}
	if err != nil {
		return nil, err
	}
	var distances nets.Matrix
	err = c.onDevice(m, data.Rows, func(device *nets.Device) (err error) {
		distances, err = centres.Distances(c.ctx, device, data.Matrix)
		return err
	})
	return result{"distances": lend(c, distances.Values, distances.Rows, distances.Cols)}, err
}
