package rig

import (
	"context"
	"io"
	"time"

	"talkerd/internal/input/source"
	"talkerd/internal/rig/simulator"
	"talkerd/picture"
)

// Live returns a scene as sources that play in real time. The scene runs while
// the sound does, from its start each time. The camera is nil if it has none.
func Live(scene simulator.Scene) (source.Sound, source.Camera) {
	shots := make(liveCamera, 1)
	if scene.Camera == nil {
		return liveSound{scene, shots}, nil
	}
	return liveSound{scene, shots}, shots
}

type shot struct {
	pic      *picture.Picture
	captured time.Time
}

type liveSound struct {
	scene simulator.Scene
	shots chan<- shot
}

func (s liveSound) Run(ctx context.Context, deliver func(source.Block)) error {
	const period = time.Second * simulator.BlockSize / simulator.Rate
	due := time.Now()
	for step := range s.scene.Steps() {
		due = due.Add(period)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(due)):
		}
		select {
		case s.shots <- shot{step.Picture, due}:
		default: // Like a real camera, it waits for nobody.
		}
		deliver(source.Block{Samples: step.Block, Captured: due})
	}
	return io.EOF
}

type liveCamera chan shot

func (c liveCamera) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s := <-c:
			deliver(s.pic, s.captured)
		}
	}
}
