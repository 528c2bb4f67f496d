// Package models trains, loads, describes and runs a model of any kind.
//
// [Kinds] is the one table of kinds, with each one's settings and what it can do. [Train] takes a kind by its name, and
// [LoadFile] takes whichever kind a file holds. [Describe] says what a model's answers stand for, and [Evaluate] measures them.
//
// Importing this package links every net. A program that needs one kind can use that kind's own package.
package models
