package pipeline

import (
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/segment"
	"talkerd/segment/blob"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

// identity is who talks in one frame.
type identity struct {
	segment.Decision
	// Cues are those that named the speaker, besides the array.
	Cues   fusion.Cues
	Merges []fusion.Merger
}

// who is the path from voice, motion and place to a speaker.
type who struct {
	// differ is nil unless a cue needs difference images.
	differ *blob.Differ
	motion blob.Motion
	// cepstrum is nil where an array tells seats apart: a voice's ripple changes with its seat.
	cepstrum *voiceprint.Cepstrum
	ripple   voiceprint.Ripple
	diarizer *segment.Diarizer
	// review runs beside the frames, until done is closed. It is applied in wait more frames, however soon it ends.
	review *segment.Review
	done   chan struct{}
	wait   int

	in  segment.Observation
	out identity
}

func newWho(room Room, hindsight bool) *who {
	cues := room.Cues()
	w := &who{diarizer: segment.New(segment.Options{
		Place: cues.Has(fusion.Array), Voice: cues.Has(fusion.Voice),
		Blobs: cues.Has(fusion.Eigenblob), Information: cues.Has(fusion.MI), Hindsight: hindsight,
	})}
	if cues.Has(fusion.Eigenblob) || cues.Has(fusion.MI) {
		w.differ = blob.NewDiffer()
	}
	if cues.Has(fusion.Voice) && !cues.Has(fusion.Array) {
		w.cepstrum = voiceprint.NewCepstrum()
	}
	return w
}

// identify takes in the frame that ends at media time t.
func (w *who) identify(t float64, sound *heard, sight *seen) *identity {
	w.finishReview()
	w.in = segment.Observation{Speaking: sound.Speaking, Fresh: sound.Fresh, Crosstalk: sound.Crosstalk, Hops: sound.Hops}
	if w.differ != nil && sight.Picture != nil && w.differ.Push(&w.motion, sight.Picture) {
		w.in.Motion = &w.motion
	}
	if w.cepstrum != nil && sound.Fresh {
		for i := range sound.Hops {
			if segment.Clear(&sound.Hops[i]) {
				w.cepstrum.Add(sound.Power[i][:])
			}
		}
		w.cepstrum.Finish(&w.ripple)
		w.in.Ripple = &w.ripple
	}
	if track := sound.Track; track != nil {
		w.in.Place = place.Fix{
			Known: true, Located: track.Located, Track: track.ID, T: t, At: floor.Below(track.Position),
			Sigma: track.Sigma, Speed: track.Speed, Azimuth: track.Azimuth, AzimuthSigma: track.AzimuthSigma,
		}
	}
	w.out = identity{Decision: w.diarizer.Step(&w.in)}
	w.startReview()

	if w.out.ByVoice {
		w.out.Cues |= fusion.Voice
	}
	if w.out.ByBlob {
		w.out.Cues |= fusion.Eigenblob
	}
	for _, merge := range w.out.Decision.Merges {
		w.out.Merges = append(w.out.Merges, fusion.Merger(merge))
	}
	return &w.out
}

func (w *who) startReview() {
	review := w.diarizer.StartReview()
	if review == nil {
		return
	}
	done := make(chan struct{})
	w.review, w.done, w.wait = review, done, review.Delay
	go func() {
		defer close(done)
		review.Run()
	}()
}

func (w *who) finishReview() {
	if w.wait--; w.review != nil && w.wait <= 0 {
		<-w.done
		w.diarizer.Apply(w.review)
		w.review = nil
	}
}
