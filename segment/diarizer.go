// Package segment says who is speaking: the eigen-blob diarizer of Vajaria,
// Sarkar and Kasturi (2008), made live. Each frame, the sound's features, the
// talker's place and the picture go in, and an anonymous speaker comes out, with
// their part of the picture.
//
// A frame is decided at once, from the place and the speakers' models. Now and
// then a Review runs the paper's whole method (package cluster) over a bounded
// history of speech, which renews the models and corrects the ids. Hindsight
// runs it over a whole recording.
package segment

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech"
	"talkerd/picture"
	"talkerd/segment/blob"
	"talkerd/segment/cluster"
	"talkerd/segment/mi"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

// framesPerSecond is how often Step is called.
const framesPerSecond = spectrum.Rate / spectrum.BlockSize

// Options say which cues there are. Nothing is computed for one that is off.
type Options struct {
	// Place is the array's track, Voice the MFCCs and the ripple, Blobs the
	// eigen-blobs, and Information the mutual-information localiser.
	Place, Voice, Blobs, Information bool
	// Hindsight keeps every frame of speech, 1 to 2.5 kB each, for Diarizer.Hindsight.
	Hindsight bool
}

// Observation is one frame of input.
type Observation struct {
	// Speaking says that a talker of the room holds the floor, and Fresh that the speech in Hops is theirs.
	Speaking, Fresh bool
	// Crosstalk says that Hops holds a second voice too.
	Crosstalk bool
	Hops      [spectrum.HopsPerBlock]speech.Hop
	// Ripple is that of the hops that are Clear. It is given with every Fresh frame or with none, and is not kept.
	Ripple *voiceprint.Ripple
	Place  place.Fix
	// Motion is the difference image of the new picture, or nil. It is not kept.
	Motion *blob.Motion
}

// Decision is who speaks in one frame. Its maps must not be written to.
type Decision struct {
	// Speaker counts from 1, and no number is given twice. It is 0 in silence, and
	// for the moment that it takes to be sure of a newcomer.
	Speaker int
	// Confidence is the probability, from 0 to 1, that Speaker is right.
	Confidence float64
	// ByVoice and ByBlob say that the speaker's voice and blob were held against this frame.
	ByVoice, ByBlob bool
	// Since is how many seconds this speaker has had the floor.
	Since float64
	// Blob is the speaker's eigen-blob, a density over the picture, or nil. BlobBox
	// bounds its main part, and BlobTrust, from 0 to 1, is the confidence in it.
	Blob      *picture.Map
	BlobBox   picture.Box
	BlobTrust float64
	// Information is the region whose motion tells most about the sound, or nil.
	Information *picture.Map
	// Merges are the ids that proved, since the last frame, to be one person.
	Merges []Merge
}

// Merge says that speaker From, a number that is not used again, is speaker Into.
type Merge struct{ From, Into int }

// Diarizer follows the speakers of one room. It is not safe for concurrent use.
type Diarizer struct {
	options   Options
	localiser *mi.Localiser

	follower follower
	history  history
	record   record
	schedule schedule

	// tick counts the frames, and quiet the hops since the last with speech.
	tick, quiet int
	merges      []Merge
	// resting maps each id that reviews find no voice for to the frames of speech that had been heard when they first did not.
	resting map[int]int
}

// New returns a Diarizer that knows nobody.
func New(options Options) *Diarizer {
	d := &Diarizer{options: options, follower: follower{placed: options.Place, scorer: new(cluster.Scorer)}}
	if options.Information {
		d.localiser = mi.New()
	}
	return d
}

// Step takes in the next frame. The Decision's Information is valid until the next.
func (d *Diarizer) Step(in *Observation) Decision {
	var decision Decision
	if in.Motion != nil && d.localiser != nil {
		d.localiser.Push(loudness(in), in.Motion)
	}
	if in.Speaking {
		frame := d.history.blank()
		d.describe(frame, in)
		decision = d.follower.follow(frame)
		d.history.add(frame, decision.Speaker)
		d.schedule.heard(d.follower.doubtful())
		if d.options.Hindsight {
			d.record.add(frame, decision.Speaker, in)
		}
		if d.localiser != nil {
			decision.Information = d.localiser.Locate()
		}
	}
	decision.Merges, d.merges = d.merges, nil
	d.tick++
	for i := range in.Hops {
		if d.quiet++; in.Fresh && in.Hops[i].Speech {
			d.quiet = 0
		}
	}
	return decision
}

// describe keeps of a frame what tells its speaker. Hops without speech are
// dropped, and so are those with two voices.
func (d *Diarizer) describe(frame *cluster.Frame, in *Observation) {
	frame.Tick, frame.Quiet, frame.Place, frame.Voice.Hops = d.tick, d.quiet, in.Place, 0
	if frame.Seen = in.Motion != nil && d.options.Blobs; frame.Seen {
		keep(&frame.Motion, in.Motion)
	}
	if !d.options.Voice || !in.Fresh || in.Crosstalk {
		return
	}
	if in.Ripple != nil {
		keep(&frame.Voice.Ripple, in.Ripple)
	}
	for i := range in.Hops {
		hop := &in.Hops[i]
		if !Clear(hop) {
			continue
		}
		copy(frame.Voice.MFCC[frame.Voice.Hops][:], hop.MFCC[1:])
		frame.Voice.Hops++
	}
}

// keep copies a value into storage that a recycled frame has already.
func keep[T any](storage **T, value *T) {
	if *storage == nil {
		*storage = new(T)
	}
	**storage = *value
}

// Clear reports whether a hop holds enough of a voice of the room to describe it.
func Clear(hop *speech.Hop) bool {
	const leastSNR = 3 // dB
	return hop.Speech && !hop.FarEnd && hop.SNR >= leastSNR
}

// loudness returns the first MFCCs over the frame: its level and its tilt, which carry most of their variance.
func loudness(in *Observation) (features [mi.Features]float32) {
	for i := range in.Hops {
		for f := range features {
			features[f] += in.Hops[i].MFCC[f] / spectrum.HopsPerBlock
		}
	}
	return features
}
