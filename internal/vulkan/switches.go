package vulkan

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseSwitches reads the comma-separated words of $VKANN_VULKAN.
func ParseSwitches(list string) (options Options, _ error) {
	switches := map[string]*bool{
		"": new(bool), "validate": &options.Validate, "staging": &options.ForceStaging,
		"minimum-limits": &options.MinimumLimits, "gpu-shape": &options.GPUShape, "intel-shape": &options.IntelShape,
		"no-subgroups": &options.NoSubgroups, "no-cooperative-matrices": &options.NoCooperativeMatrices, "unchecked": &options.Unchecked,
	}
	for word := range strings.SplitSeq(list, ",") {
		number, isCount := strings.CutPrefix(word, "multiprocessors=")
		count, err := strconv.ParseUint(number, 10, 12)
		switch {
		case switches[word] != nil:
			*switches[word] = true
		case isCount && err == nil && count > 0:
			options.Multiprocessors = int(count)
		default:
			return options, fmt.Errorf("VKANN_VULKAN has %q: want validate, staging, minimum-limits, gpu-shape, intel-shape, "+
				"no-subgroups, no-cooperative-matrices, unchecked or multiprocessors=N", word)
		}
	}
	return options, nil
}
