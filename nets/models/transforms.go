package models

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/transform"
)

// This file has the setting "transform", and describes a model's transforms.

func (t *Trainer) transformSetting() Setting {
	return Setting{
		Name: "transform", Type: Text, Repeatable: true, Choices: []string{"log", "log1p", "none"},
		Help: "before scaling, apply `[COLUMN=]F` to a column or a target, or else to every numeric feature; F is log, log1p, asinh:C or none; repeatable " +
			"(default: none; for FCS files asinh:150, or asinh:5 of mass cytometry)",
		set: func(text string) (changed bool, _ error) {
			rule, err := transform.ParseRule(text)
			if err != nil {
				return false, wanted(strings.TrimPrefix(err.Error(), "want "))
			}
			t.Transforms = append(t.Transforms, rule)
			return true, nil
		},
	}
}

// checkResumedTransforms lets the setting only repeat those of a resumed model.
func (t *Trainer) checkResumedTransforms() error {
	if t.options.Resume == nil || t.Transforms == nil {
		return nil
	}
	schema := t.options.Resume.Schema()
	asked, err := model.ResolveTransforms(t.Transforms, schema, len(schema.Means))
	if err != nil || !asked.Equal(model.TransformsOf(schema)) {
		return t.refuseChange("transforms", "transform")
	}
	return nil
}

// CheckTransforms returns the error that Train would, if rows in memory lack a column that the transforms name, or have a value outside a domain.
// It lets a caller that trains on parts of the rows tell the place of that value in the input.
func (t *Trainer) CheckTransforms(data nets.Data) error {
	data.Transforms = slices.Concat(data.Transforms, t.Transforms)
	return model.CheckTransforms(data)
}

// transformsByName has the transform of each feature and target that has one.
func transformsByName(schema nets.Schema) map[string]transform.Transform {
	byName := map[string]transform.Transform{}
	add := func(names []string, transforms []transform.Transform) {
		for i, t := range transforms {
			if t.Function != transform.None {
				byName[names[i]] = t
			}
		}
	}
	add(schema.FeatureNames(), schema.Transforms)
	add(schema.Targets, schema.TargetTransforms)
	return byName
}

// describeTransforms says which columns have which transform. If every numeric feature has the same, one entry stands for them all.
func describeTransforms(schema nets.Schema) (entries []string) {
	var numeric []transform.Transform
	names := schema.FeatureNames()
	for _, source := range schema.Sources() {
		if source.Categories != nil {
			continue
		}
		t := transform.At(schema.Transforms, source.First)
		numeric = append(numeric, t)
		if t.Function != transform.None {
			entries = append(entries, fmt.Sprint(t, " of ", names[source.First]))
		}
	}
	if len(entries) > 1 && len(slices.Compact(numeric)) == 1 {
		entries = []string{fmt.Sprint(numeric[0], " of every numeric feature")}
	} else if len(entries) > mostListed {
		entries = append(entries[:mostListed], "...")
	}
	for i, t := range schema.TargetTransforms {
		if t.Function != transform.None {
			entries = append(entries, fmt.Sprint(t, " of the target ", schema.Targets[i]))
		}
	}
	return entries
}

// CheckUnscaled returns an error if Weights cannot give the model in the data's own units.
func (d *Description) CheckUnscaled() error {
	if d.Kind.Name == "mlp" && d.model.Schema().Transforms != nil {
		return model.Refuse("the net's inputs are transformed, so no weights take them in the data's own units; its ONNX file does")
	}
	return nil
}
