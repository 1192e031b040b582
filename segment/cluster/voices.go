package cluster

import (
	"talkerd/segment/voiceprint"
)

const (
	// keptVectors bounds the cache of frames' vectors. A live history fits in it; a long recording's are worked out again.
	keptVectors = 3072
	// Until neighbours have been heard, one voice's phrases are taken to be firstLikeness alike.
	firstLikeness = 0.1
	// roomPairs is how many pairs of neighbours the room's likeness is worth in that of one cluster.
	roomPairs = 3.0
	// A frame's score counts for frameGain over the room's likeness, so that it says as much between like
	// voices as between unlike ones. The likeness is taken as faintLikeness at least, and gainFloor is added.
	frameGain     = 5.0
	faintLikeness = 0.05
	gainFloor     = 0.03
)

// voices holds the frames' voiceprint vectors, and how alike the phrases of one voice are in this room.
//
// That likeness differs tenfold between rooms, so no fixed threshold can say
// whether two clusters are one voice. But it can be measured before anything is
// known about who speaks: neighbouring phrases with no pause between them are nearly always one person's.
type voices struct {
	*voiceprint.Space
	frames []*Frame
	// neighbours holds each frame's share of the pairs that its phrase is in, and usual is the mean likeness of all.
	neighbours []neighbours
	usual      float64

	cache   []cached
	storage []float32
	sum     []float32
}

// neighbours sums up pairs of neighbouring phrases: their likenesses, and their number.
type neighbours struct{ likeness, pairs float64 }

func (n *neighbours) add(other neighbours) {
	n.likeness, n.pairs = n.likeness+other.likeness, n.pairs+other.pairs
}

// mean returns their mean likeness, with a prior that is worth some pairs.
func (n *neighbours) mean(prior, pairs float64) float64 {
	return (n.likeness + prior*pairs) / (n.pairs + pairs)
}

type cached struct {
	frame  *Frame
	vector voiceprint.Speech
}

func newVoices(space *voiceprint.Space, frames []*Frame) *voices {
	kept := min(len(frames), keptVectors)
	v := &voices{
		Space: space, frames: frames, neighbours: make([]neighbours, len(frames)),
		cache: make([]cached, kept), storage: make([]float32, kept*space.Size()), sum: make([]float32, space.Size()),
	}
	var all neighbours
	for _, run := range cut(frames, nil) {
		var before *voiceprint.Print
		first := run.from
		for from, to := range run.phrases {
			phrase := v.NewPrint(v.speech(from, to))
			if before != nil {
				share := before.Phrases() * phrase.Phrases() / float64(to-first)
				part := neighbours{share * before.Likeness(phrase), share}
				for i := first; i < to; i++ {
					v.neighbours[i].add(part)
					all.add(part)
				}
			}
			before, first = phrase, from
		}
	}
	v.usual = all.mean(firstLikeness, 1)
	return v
}

// vector returns that of a frame.
func (v *voices) vector(frame int) voiceprint.Speech {
	slot := frame % len(v.cache)
	c := &v.cache[slot]
	if c.frame != v.frames[frame] {
		c.frame = v.frames[frame]
		c.vector = v.Embed(v.storage[slot*v.Size():][:v.Size()], &c.frame.Voice)
	}
	return c.vector
}

// speech returns the sum of frames from up to to. The next call overwrites it.
func (v *voices) speech(from, to int) voiceprint.Speech {
	clear(v.sum)
	speech := voiceprint.Speech{Sum: v.sum}
	for i := from; i < to; i++ {
		speech.Add(v.vector(i))
	}
	return speech
}

// gain turns a voiceprint.Model's score into log odds.
func (v *voices) gain() float32 {
	return float32(frameGain / (max(v.usual, faintLikeness) + gainFloor))
}
