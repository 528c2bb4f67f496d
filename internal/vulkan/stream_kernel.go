package vulkan

import "github.com/vkann/vkann/vk"

// streamShader is a [shader] that includes glsl/stream.glsl. Its Constants come
// after streamConstants, and its Push after streamPush.
type streamShader[Constants, Push any] string

type (
	streamConstants struct{ localSizeX int }
	streamPush      struct{ firstGroup int }
)

// streamKernel is a specialised shader, and the stream that records its dispatches.
type streamKernel[Push any] struct {
	stream   *stream
	compiled program
	lanes    int
}

// on builds the shader with the device's usual workgroup size.
func (name streamShader[Constants, Push]) on(s *stream, constants Constants) streamKernel[Push] {
	return name.withLanes(s, s.shape.lanes, constants)
}

func (name streamShader[Constants, Push]) withLanes(s *stream, lanes int, constants Constants) streamKernel[Push] {
	return streamKernel[Push]{s, s.build(string(name), pack(streamConstants{lanes}, constants)), lanes}
}

// groups runs count workgroups.
func (k streamKernel[Push]) groups(count, workEach int, push Push, buffers ...scratch) {
	k.groupsOver(count, workEach, push, k.stream.whole(buffers)...)
}

// groupsOver binds parts of buffers.
func (k streamKernel[Push]) groupsOver(count, workEach int, push Push, ranges ...vk.Range) {
	k.stream.dispatch(k.compiled, count, load{work: workEach}, push, ranges)
}

// items runs an invocation for each of count items.
func (k streamKernel[Push]) items(count, workEach int, push Push, buffers ...scratch) {
	k.groups(ceilDiv(count, k.lanes), workEach*k.lanes, push, buffers...)
}

// uncertain runs count workgroups, each of which finds anything from no work to mostEach.
func (k streamKernel[Push]) uncertain(count, mostEach int, push Push, buffers ...scratch) {
	k.stream.dispatch(k.compiled, count, load{uncertain: mostEach}, push, k.stream.whole(buffers))
}
