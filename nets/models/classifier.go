package models

import (
	"context"
	"math"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// NewClassifier puts a model of any kind on a device.
func NewClassifier(device *nets.Device, m nets.Predictor) (nets.Classifier, error) {
	kind, err := KindNamed(m.Kind())
	if err != nil {
		return nil, err
	}
	return kind.classifier(m, device)
}

// classifierFrom lets the table hold a kind's own NewClassifier.
func classifierFrom[M nets.Predictor, C nets.Classifier](open func(M, *nets.Device) (C, error)) func(nets.Predictor, *nets.Device) (nets.Classifier, error) {
	return func(m nets.Predictor, device *nets.Device) (nets.Classifier, error) {
		c, err := withOwnType(open, m, device)
		if err != nil {
			return nil, err
		}
		return c, nil
	}
}

// Extras names the parts of a prediction that take much memory or time, and that a [BulkClassifier] gives only on request.
type Extras struct {
	Probabilities, TopographicErrors bool
	// LogDensities matters only to ClassifyPixels. Classify always gives them.
	LogDensities bool
	// LeaveOneOut asks a model that gives only densities for the leave-one-out ones too. One with a contamination always gives them.
	LeaveOneOut bool
}

// NewClassifierFor is [NewClassifier], but gives topographic errors and leave-one-out densities as the extras ask.
func NewClassifierFor(device *nets.Device, m nets.Predictor, extras Extras) (nets.Classifier, error) {
	if _, isMap := m.(*som.Model); isMap && !extras.TopographicErrors {
		return classifierFrom((*som.Model).NewWinnersClassifier)(m, device)
	}
	if windows, isParzen := m.(*parzen.Model); isParzen && extras.LeaveOneOut && !Supervised(m) && windows.Len() > 1 && windows.RowWeights() == nil {
		return classifierFrom((*parzen.Model).NewLeaveOneOutClassifier)(m, device)
	}
	return NewClassifier(device, m)
}

// BulkClassifier answers large batches in little memory, for one goroutine at a time. It gives no neighbours.
type BulkClassifier struct {
	classifier nets.Classifier
	extras     Extras
	// mostRows is how many rows the classifier is given at once, so that the results that are dropped stay small.
	mostRows int
	colors   *colorCache
}

// NewBulkClassifier puts a model of any kind on a device.
func NewBulkClassifier(device *nets.Device, m nets.Predictor, extras Extras) (*BulkClassifier, error) {
	const mostSpareResults = 1 << 22
	d := Describe(m)
	classifier, err := NewClassifierFor(device, m, extras)
	if err != nil {
		return nil, err
	}
	b := &BulkClassifier{classifier: classifier, extras: extras, mostRows: math.MaxInt}
	if d.spareResults > 0 {
		b.mostRows = max(1, mostSpareResults/d.spareResults)
	}
	if d.cachesColors(extras) {
		b.colors = newColorCache(b, d)
	}
	return b, nil
}

// Classify answers each row.
func (b *BulkClassifier) Classify(ctx context.Context, x nets.Matrix) (all nets.Prediction, _ error) {
	if x.Rows <= b.mostRows || x.Backing() != nil { // only rows in memory can be cut into parts
		p, err := b.classifier.Classify(ctx, x)
		return b.withoutSpares(p), err
	}
	var part nets.Prediction
	for first := 0; first < x.Rows; first += b.mostRows {
		if err := b.classifier.ClassifyInto(ctx, x.Slice(first, min(x.Rows, first+b.mostRows)), &part); err != nil {
			return nets.Prediction{}, err
		}
		model.Append(&all, b.withoutSpares(part))
	}
	return all, nil
}

func (b *BulkClassifier) withoutSpares(p nets.Prediction) nets.Prediction {
	p.Neighbors, p.NeighborDistances = nil, nil
	if !b.extras.Probabilities {
		p.Probabilities = nets.Matrix{}
	}
	return p
}

// ClassifyPixels is Classify for rows that are a picture's pixels. Where it can, it answers each distinct colour only once, over all
// its calls. The prediction then has no LogDensities, and no Clusters but a map's.
func (b *BulkClassifier) ClassifyPixels(ctx context.Context, x nets.Matrix) (nets.Prediction, error) {
	if b.colors == nil || x.Remainders != nil {
		return b.Classify(ctx, x)
	}
	return b.colors.classify(ctx, x)
}

// Close frees what the classifier holds on its device.
func (b *BulkClassifier) Close() error { return b.classifier.Close() }
