// Package source is the contract between whatever captures sound and pictures
// and whatever consumes them. A source is one blocking Run; retrying a source
// that has failed is up to the caller.
package source

import (
	"context"
	"time"

	"talkerd/internal/dsp/spectrum"
	"talkerd/picture"
)

// BlockTime is how long a Block lasts.
const BlockTime = time.Second * spectrum.BlockSize / spectrum.Rate

// Block is a tenth of a second of sound.
type Block struct {
	// Samples is indexed by channel, then by time: 1600 samples at 16 kHz, full
	// scale ±1. The next block may overwrite it.
	Samples [][]float32
	// Captured is when the last sample was taken, on this host's clock.
	Captured time.Time
}

// Sound is a microphone array, or a stand-in for one.
type Sound interface {
	// Run calls deliver with each block in turn, until ctx ends or the source
	// fails. It returns io.EOF at the end of a file, and never nil.
	Run(ctx context.Context, deliver func(Block)) error
}

// Camera is a source of pictures.
type Camera interface {
	// Run calls deliver with at most ten pictures a second, until ctx ends or
	// the source fails. captured is on this host's clock; the receiver sets the
	// picture's T from it. Run returns io.EOF at the end of a file, and never nil.
	Run(ctx context.Context, deliver func(pic *picture.Picture, captured time.Time)) error
}
