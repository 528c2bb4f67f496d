// Package nets holds what every net shares: the device that computes, and the
// data that a net learns from. The nets are in the packages below it, and
// package dataset reads their input from files.
//
// Nothing here prints, exits or changes the caller's data.
package nets
