// Package window shows pictures as they come, in a build with -tags glfw.
package window
