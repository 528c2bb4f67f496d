// Package validate measures any kind of model honestly: it tests one on rows that it never saw, chooses settings by
// cross-validation, and finds which columns a model depends on.
//
// Rows are held out as the data's Groups and Split say. All that is fitted comes from the other rows: the scaling, the categories, and the means that fill gaps.
package validate
