package simd

// These describe the routines that are in use.
var (
	// Vector is set if they are the twins, and Instructions names what they are in.
	Vector       bool
	Instructions = "plain Go"
	// Wide is set if their vectors have 16 lanes, and not 8.
	Wide bool
	// FastBytes is set if ByteScores takes about half the time of Scores, for the same features.
	FastBytes bool
	// FastSmallBytes says the same of SmallByteScores.
	FastSmallBytes bool
)

// instructionSet is the twins for one kind of processor. Each may leave some routines to the set before it.
type instructionSet struct {
	name                    string
	present                 bool
	use                     func()
	wide, bytes, smallBytes bool
}

func init() {
	for _, set := range instructionSets {
		if !set.present {
			break
		}
		set.choose()
	}
}

func (set instructionSet) choose() {
	FourPanels = fourPanels
	set.use()
	if set.wide { // mask registers make the hits cheap
		ScoresAlone = Scores
	}
	if !set.bytes {
		ByteScores = byteScores
	}
	Vector, Instructions, Wide, FastBytes, FastSmallBytes = true, set.name, set.wide, set.bytes, set.smallBytes
}
