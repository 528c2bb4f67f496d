package vulkan

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// visibilityVariables are how a scheduler, or a user, tells a job which of a maker's cards are its own. Vulkan drivers ignore them.
// A maker's second variable numbers the cards that its first left.
var visibilityVariables = []struct {
	name   string
	vendor vk.Vendor
}{{"CUDA_VISIBLE_DEVICES", vk.NVIDIA}, {"ROCR_VISIBLE_DEVICES", vk.AMD}, {"HIP_VISIBLE_DEVICES", vk.AMD}, {"ZE_AFFINITY_MASK", vk.Intel}}

// Best returns the device for a process, by its index in [vk.Devices]. The processes on a host that share a job are numbered from
// 0, and take the best of the job's own devices in turn.
func Best(turn int) (int, vk.Info, error) {
	infos, err := vk.Devices()
	if err != nil {
		return 0, vk.Info{}, err
	}
	index, err := bestOf(infos, turn, os.LookupEnv)
	return index, infos[index], err
}

// OpenBest opens that device. Listing the devices loads the drivers once more, so it is left out where the first must be the best.
func OpenBest(turn int, options Options) (kernel.Backend, error) {
	restricted := false
	for _, variable := range visibilityVariables {
		_, isSet := os.LookupEnv(variable.name)
		restricted = restricted || isSet
	}
	if turn <= 0 && !restricted {
		return Open(0, options)
	}
	index, _, err := Best(turn)
	if err != nil {
		return nil, err
	}
	return Open(index, options)
}

func bestOf(bestFirst []vk.Info, turn int, lookUp func(string) (string, bool)) (int, error) {
	var own []int
	for i, info := range bestFirst {
		// Two drivers may list one card.
		if info.Bus == "" || !slices.ContainsFunc(bestFirst[:i], func(earlier vk.Info) bool { return earlier.Bus == info.Bus }) {
			own = append(own, i)
		}
	}
	for _, variable := range visibilityVariables {
		list, isSet := lookUp(variable.name)
		if !isSet {
			continue
		}
		cards := slices.DeleteFunc(slices.Clone(own), func(i int) bool { return bestFirst[i].Vendor != variable.vendor })
		visible := namedIn(list, cards, bestFirst)
		own = slices.DeleteFunc(own, func(i int) bool { return slices.Contains(cards, i) && !slices.Contains(visible, i) })
		if len(own) == 0 {
			return 0, fmt.Errorf("%w is left to this job by %s=%q", vk.ErrUnavailable, variable.name, list)
		}
	}
	kind := bestFirst[own[0]].Kind
	own = slices.DeleteFunc(own, func(i int) bool { return bestFirst[i].Kind != kind })
	return own[max(0, turn)%len(own)], nil
}

// namedIn reads a list of cards: by their numbers in the order of the PCI bus, or as "GPU-" and the start of a UUID.
// As in CUDA, the first entry that names no card ends it.
func namedIn(list string, cards []int, infos []vk.Info) (named []int) {
	slices.SortStableFunc(cards, func(a, b int) int { return strings.Compare(infos[a].Bus, infos[b].Bus) })
	for entry := range strings.SplitSeq(list, ",") {
		entry, _, _ = strings.Cut(strings.TrimSpace(entry), ".") // Intel's may go on to a tile of the card
		place, err := strconv.Atoi(entry)
		if uuid, isUUID := strings.CutPrefix(entry, "GPU-"); isUUID {
			place, err = slices.IndexFunc(cards, func(i int) bool { return strings.HasPrefix(infos[i].UUID, strings.ReplaceAll(uuid, "-", "")) }), nil
		}
		if err != nil || place < 0 || place >= len(cards) {
			break
		}
		named = append(named, cards[place])
	}
	return named
}
