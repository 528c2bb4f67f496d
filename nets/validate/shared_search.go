package validate

import (
	"context"
	"reflect"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

// sharedSearch is the k-NN trials of one fold whose models differ only in k.
type sharedSearch struct {
	model      *knn.Model
	trials, ks []int
}

type sharedSearches []sharedSearch

// add reports whether the model's predictions can wait for a shared search.
func (all *sharedSearches) add(m nets.Predictor, trial int) bool {
	own, is := m.(*knn.Model)
	if !is {
		return false
	}
	i := slices.IndexFunc(*all, func(s sharedSearch) bool {
		config := own.Config()
		config.K = s.model.Config().K
		if !reflect.DeepEqual([]any{s.model.Config(), s.model.Scaling(), s.model.Schema()}, []any{config, own.Scaling(), own.Schema()}) {
			return false
		}
		a, b := s.model.Rows(false), own.Rows(false)
		return slices.Equal(a.Values, b.Values) && slices.Equal(a.Labels, b.Labels) && slices.EqualFunc(a.Targets, b.Targets, slices.Equal)
	})
	if i < 0 {
		i, *all = len(*all), append(*all, sharedSearch{model: own})
	}
	s := &(*all)[i]
	s.trials, s.ks = append(s.trials, trial), append(s.ks, own.Config().K)
	return true
}

func (all sharedSearches) predict(ctx context.Context, device *nets.Device, x nets.Matrix, use func(trial int, m nets.Predictor, p nets.Prediction) error) error {
	for _, s := range all {
		predictions, err := s.model.PredictEach(ctx, device, x, s.ks)
		for i := 0; err == nil && i < len(s.trials); i++ {
			err = use(s.trials[i], s.model, predictions[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
