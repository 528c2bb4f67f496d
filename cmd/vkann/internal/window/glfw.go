//go:build glfw

package window

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"
	"golang.org/x/image/draw"

	"github.com/vkann/vkann/vk"
)

// ErrAbsent is set in a build that has no window.
var ErrAbsent error

// GLFW must run on the main thread.
func init() { runtime.LockOSThread() }

// Run opens a window for the first slide, and shows each in turn until the user closes it. Once there
// are no more, it stays open if asked to. It must be called on the main goroutine.
func Run(ctx context.Context, slides <-chan Slide, stay bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // how the binding reports most failures
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("cannot show a window: %w; is there a display?", err)
		}
	}()
	var slide Slide
	select {
	case slide = <-slides:
	case <-ctx.Done():
	}
	if slide.Picture == nil {
		return ctx.Err()
	}
	// GLFW loads Vulkan by a bare name, which these systems look for in the current folder too. That may hold anyone's files.
	if name := map[string]string{"darwin": "libvulkan.1.dylib", "windows": "vulkan-1.dll"}[runtime.GOOS]; name != "" {
		if _, err := os.Lstat(name); err == nil {
			return errors.New("the current folder has a " + name + ", which the window might load; run it from another folder")
		}
	}
	if err := glfw.Init(); err != nil {
		return err
	}
	defer glfw.Terminate()
	window, screen, err := open(slide)
	if err != nil {
		return err
	}
	return errors.Join(follow(ctx, window, screen, slide, slides, stay), screen.Close())
}

func open(first Slide) (*glfw.Window, *vk.Screen, error) {
	size := fitted(first.Picture.Bounds().Size(), image.Rect(0, 0, 1100, 720)).Size()
	glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI)
	window, err := glfw.CreateWindow(max(size.X, 320), max(size.Y, 200), first.Title, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	window.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, _ glfw.Action, _ glfw.ModifierKey) {
		if key == glfw.KeyEscape || key == glfw.KeyQ {
			window.SetShouldClose(true)
		}
	})
	if !glfw.VulkanSupported() {
		_, err := vk.Devices() // which says what to install
		return nil, nil, errors.Join(errors.New("the window needs Vulkan"), err)
	}
	screen, err := vk.OpenScreen(vk.Surface{
		Extensions: window.GetRequiredInstanceExtensions(), Validate: strings.Contains(os.Getenv("VKANN_VULKAN"), "validate"),
		Create: func(instance unsafe.Pointer) (uintptr, error) {
			address, err := window.CreateWindowSurface((*byte)(instance), nil)
			if err != nil {
				return 0, err
			}
			return **(**uintptr)(unsafe.Pointer(&address)), nil // the binding returns where the handle is
		},
	})
	return window, screen, err
}

func follow(ctx context.Context, window *glfw.Window, screen *vk.Screen, slide Slide, slides <-chan Slide, stay bool) error {
	stale := true
	window.SetRefreshCallback(func(*glfw.Window) { stale = true })
	window.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { stale = true })
	for !window.ShouldClose() && ctx.Err() == nil {
		if stale {
			shown, err := screen.Show(image.Pt(window.GetFramebufferSize()), func(canvas *image.NRGBA) {
				opaque := (*image.RGBA)(canvas)
				draw.Draw(opaque, canvas.Rect, image.Black, image.Point{}, draw.Src)
				draw.ApproxBiLinear.Scale(opaque, fitted(slide.Picture.Bounds().Size(), canvas.Rect), slide.Picture, slide.Picture.Bounds(), draw.Over, nil)
			})
			stale = !shown
			if err != nil {
				return err
			}
			window.SetTitle(slide.Title)
		}
		select {
		case next, more := <-slides:
			switch {
			case more:
				slide, stale = next, true
			case stay:
				slides = nil
			default:
				return nil
			}
			glfw.PollEvents()
		default:
			glfw.WaitEventsTimeout(0.005)
		}
	}
	return ctx.Err()
}

// fitted is the largest rectangle of a shape in the middle of a frame.
func fitted(shape image.Point, frame image.Rectangle) image.Rectangle {
	size := image.Pt(min(frame.Dx(), frame.Dy()*shape.X/shape.Y), min(frame.Dy(), frame.Dx()*shape.Y/shape.X))
	return image.Rectangle{Max: size}.Add(frame.Size().Sub(size).Div(2))
}
