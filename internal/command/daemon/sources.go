package daemon

import (
	"context"
	"sync"
	"time"

	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
	"talkerd/picture"
)

// sources are the array and the camera, for as long as the privacy switch stays where it is.
type sources struct {
	// blocks is closed when a recording ends.
	blocks     chan source.Block
	stop       context.CancelFunc
	done       sync.WaitGroup
	unplayable chan error
}

// play starts the sources, or none if the switch is off.
func (d *daemon) play(ctx context.Context) *sources {
	ctx, stop := context.WithCancel(ctx)
	s := &sources{blocks: make(chan source.Block, mostBlocks), stop: stop, unplayable: make(chan error, 1)}
	if !d.position.On {
		return s
	}
	s.done.Go(func() {
		s.unplayable <- d.playSound(ctx, s.blocks)
		close(s.blocks)
	})
	if d.camera != nil {
		s.done.Go(func() { d.playPictures(ctx) })
	}
	return s
}

// failure returns why a recording could not be played, or nil.
func (s *sources) failure() error {
	select {
	case err := <-s.unplayable:
		return err
	default:
		return nil
	}
}

// playSound queues the array's blocks until ctx ends, or a recording does.
func (d *daemon) playSound(ctx context.Context, blocks chan<- source.Block) error {
	// Copies take turns: besides those in the queue, one is being filled and one is in the pipeline.
	copies, next := make([][][]float32, cap(blocks)+2), 0
	for i := range copies {
		copies[i] = pcm.NewBlock(d.room.Sensing.Channels())
	}
	return d.audio.run(ctx, func(ctx context.Context) error {
		return d.sound.Run(ctx, func(block source.Block) {
			d.audio.delivered()
			if d.audio.live && len(blocks) == cap(blocks) {
				d.audio.dropped.Inc()
				return
			}
			next = (next + 1) % len(copies)
			for c, samples := range copies[next] {
				copy(samples, block.Samples[c])
			}
			select {
			case blocks <- source.Block{Samples: copies[next], Captured: block.Captured}:
			case <-ctx.Done():
			}
		})
	})
}

// playPictures queues the camera's pictures. However it ends, the room goes on from sound.
func (d *daemon) playPictures(ctx context.Context) {
	_ = d.video.run(ctx, func(ctx context.Context) error {
		return d.camera.Run(ctx, func(pic *picture.Picture, captured time.Time) {
			d.video.delivered()
			d.showPicture(pic)
			d.video.dropped.Add(float64(d.pictures.add(pic, captured)))
		})
	})
}
