package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"talkerd/internal/command/voices"
	"talkerd/internal/input/models"
	"talkerd/internal/pipeline"
	"talkerd/internal/speech/embedding"
)

// acquaintance is how a room tells speakers apart, and whom it knows by name.
type acquaintance struct {
	model     embedding.Model
	voices    []pipeline.Voice
	condition condition
}

// acquaint reads the room's speaker model and voices. The room goes on without any that cannot be used.
func acquaint(ctx context.Context, options Options) acquaintance {
	model, modelErr := models.Load(options.Room.Models)
	if modelErr != nil {
		modelErr = fmt.Errorf("the built-in speaker model runs, because %w", modelErr)
		model, _ = models.Load("") // which reads no file
	}
	known, err := voices.Load(ctx, model, options.Room.Voices, options.Log)
	a := acquaintance{model, known, condition{state: online}}
	if err := errors.Join(modelErr, err); err != nil {
		a.condition = condition{degraded, strings.ReplaceAll(err.Error(), "\n", "; and ")}
	} else if options.Room.Voices == "" {
		a.condition = condition{disabled, "the room file has no voices, so nobody is named"}
	}
	return a
}
