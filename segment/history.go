package segment

import (
	"slices"

	"talkerd/segment/cluster"
)

const (
	// historyFrames bounds the speech that reviews look at, and speakerFrames any one person's share of it.
	historyFrames = 2400
	speakerFrames = 500
	// mostSpeakers are remembered. Beyond that, whoever has been silent longest is forgotten.
	mostSpeakers = 32
)

// history is the speech that is remembered: the latest of each speaker, in order of time.
type history struct {
	entries []entry
	// spare frames are used again, so that a full history allocates nothing.
	spare []*cluster.Frame
}

type entry struct {
	frame *cluster.Frame
	// speaker is who the frame is believed to belong to, or 0.
	speaker int
}

// blank returns a frame to fill in and add.
func (h *history) blank() *cluster.Frame {
	if len(h.spare) == 0 {
		return new(cluster.Frame)
	}
	frame := h.spare[len(h.spare)-1]
	h.spare = h.spare[:len(h.spare)-1]
	return frame
}

// add appends a frame of speaker's, and gives them the backdated frames before it too.
func (h *history) add(frame *cluster.Frame, speaker, backdated int) {
	h.entries = append(h.entries, entry{frame: frame})
	for i := max(len(h.entries)-1-backdated, 0); i < len(h.entries); i++ {
		h.entries[i].speaker = speaker
	}
}

func (h *history) rename(from, into int) {
	for i := range h.entries {
		if h.entries[i].speaker == from {
			h.entries[i].speaker = into
		}
	}
}

// trim drops the oldest frames of those who have most, until the history is
// within its bounds. It returns the speakers who are still in it. With recycle,
// nothing else may hold the frames.
func (h *history) trim(recycle bool) (remembered map[int]int) {
	counts := map[int]int{}
	for _, e := range slices.Backward(h.entries) {
		if counts[e.speaker] > 0 || len(counts) < mostSpeakers {
			counts[e.speaker]++
		}
	}
	share := speakerFrames
	for kept(counts, share) > historyFrames {
		share--
	}
	remembered = make(map[int]int, len(counts))
	first := len(h.entries)
	for _, e := range slices.Backward(h.entries) {
		if remembered[e.speaker] < min(counts[e.speaker], share) {
			remembered[e.speaker]++
			first--
			h.entries[first] = e
		} else if recycle {
			h.spare = append(h.spare, e.frame)
		}
	}
	h.entries = slices.Delete(h.entries, 0, first)
	return remembered
}

// kept returns how many frames remain if nobody has more than share.
func kept(counts map[int]int, share int) (total int) {
	for _, count := range counts {
		total += min(count, share)
	}
	return total
}
