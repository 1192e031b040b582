package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"talkerd/array"
	"talkerd/config"
	"talkerd/fusion"
	"talkerd/internal/input/source"
	"talkerd/internal/pipeline"
	"talkerd/picture"
)

// samples is what a few seconds of the devices showed.
type samples struct {
	soundErr, cameraErr error
	filmed              bool

	blocks int
	// levels holds each block's level of each microphone, in dB relative to full scale.
	levels [][array.MaxMicrophones]float32
	faults []array.Fault
	// speech is the number of frames with any, and spoken the latest of them.
	speech int
	spoken fusion.Frame

	rate, aspect float64
	videoFault   string
}

// sample runs the devices through the pipeline. Each gets its time from its own first delivery.
func sample(ctx context.Context, room *config.Room, sources Sources) *samples {
	s := &samples{filmed: sources.Camera != nil && room.Sensing.Cues().Has(fusion.VideoCues)}
	var newest atomic.Pointer[picture.Picture]
	var camera sync.WaitGroup
	defer camera.Wait()
	if s.filmed {
		camera.Go(func() { s.cameraErr = s.watch(ctx, sources, &newest) })
	}

	listening, stop := context.WithCancel(ctx)
	defer stop()
	stages, wanted := pipeline.New(room.Sensing, pipeline.Options{}), max(int(sources.For.Seconds()/fusion.FramePeriod+0.5), 1)
	err := sources.Sound.Run(listening, func(block source.Block) {
		s.blocks++
		pic := newest.Swap(nil)
		if pic != nil {
			pic.T = float64(s.blocks) * fusion.FramePeriod
		}
		result := stages.Step(block.Samples, pic)
		s.levels, s.faults = append(s.levels, result.Levels), result.Faults
		if pic != nil {
			s.videoFault = result.VideoFault
		}
		if result.Frame.Speaking {
			s.speech, s.spoken = s.speech+1, result.Frame
		}
		if s.blocks >= wanted {
			stop()
		}
	})
	if s.blocks < wanted && (room.Array.Live || s.blocks == 0 || !errors.Is(err, io.EOF)) {
		s.soundErr = ended(err, "array.source")
	}
	return s
}

func (s *samples) watch(ctx context.Context, sources Sources, newest *atomic.Pointer[picture.Picture]) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var first time.Time
	count := 0
	err := sources.Camera.Run(watching, func(pic *picture.Picture, captured time.Time) {
		if count == 0 {
			first, s.aspect = captured, pic.Aspect
		} else if span := captured.Sub(first); span > 0 {
			if s.rate = float64(count) / span.Seconds(); span >= sources.For {
				stop()
			}
		}
		count++
		newest.Store(pic)
	})
	if watching.Err() != nil || count > 0 && errors.Is(err, io.EOF) {
		return nil
	}
	return ended(err, "camera.source")
}

// ended gives words to a source that merely had nothing more.
func ended(err error, key string) error {
	if err == io.EOF { //nolint:errorlint // one that is wrapped has words
		return fmt.Errorf("it ended at once; check %s", key)
	}
	return err
}

func (s *samples) findings(room *config.Room) []Finding {
	findings := s.sound(room)
	if s.filmed {
		findings = append(findings, s.pictures(room)...)
	}
	return findings
}
