// Package validate measures any kind of model honestly: it chooses settings by cross-validation, and finds
// which columns a model depends on.
package validate
