package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// daemon is a talkerd that plays a recording in real time.
type daemon struct {
	*process
	room, address string
	// ready is the time from its start to its first frame, in seconds.
	ready float64
}

// stateDir is the daemons' state_dir.
func (b *bench) stateDir() string { return filepath.Join(b.folder, "state") }

// writeRoom writes a recording's room file anew, with a name, the broker, and an HTTP address of its own.
func (b *bench) writeRoom(k *broker, r recording, name string) (file, address string, err error) {
	var settings map[string]any
	address, addressErr := freeAddress()
	text, err := os.ReadFile(r.room())
	if err = errors.Join(addressErr, err, yaml.Unmarshal(text, &settings)); err != nil {
		return "", "", err
	}
	settings["room"].(map[string]any)["name"] = name
	settings["mqtt"], settings["state_dir"] = map[string]any{"broker": k.address}, b.stateDir()
	settings["http"] = map[string]any{"listen": address, "picture": settings["camera"] != nil}
	file = filepath.Join(r.dir, name+".yaml")
	text, err = yaml.Marshal(settings)
	return file, address, errors.Join(err, os.WriteFile(file, text, 0o600))
}

// startDaemon plays a recording as the room of that name, and returns after the first frame.
func (b *bench) startDaemon(ctx context.Context, k *broker, r recording, room string) (*daemon, error) {
	file, address, err := b.writeRoom(k, r, room)
	if err != nil {
		return nil, err
	}
	d := &daemon{room: room, address: address}
	if d.process, err = start(ctx, b.Talkerd, "run", file); err != nil {
		return nil, err
	}
	err = await(ctx, func() error {
		if frames, err := d.metric(ctx, "talkerd_frames_total"); err != nil || frames > 0 {
			return err
		}
		return errors.New("no frame came")
	})
	if err != nil {
		d.kill()
		return nil, fmt.Errorf("%w: %s", err, &d.stderr)
	}
	d.ready = time.Since(d.started).Seconds()
	return d, nil
}

// get copies the daemon's answer for a path to w.
func (d *daemon) get(ctx context.Context, w io.Writer, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+d.address+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return err
}

// metric returns the value of a series, named as /metrics writes it.
func (d *daemon) metric(ctx context.Context, series string) (float64, error) {
	var page strings.Builder
	if err := d.get(ctx, &page, "/metrics"); err != nil {
		return 0, err
	}
	_, rest, found := strings.Cut(page.String(), "\n"+series+" ")
	if !found {
		return 0, fmt.Errorf("/metrics lacks %s", series)
	}
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseFloat(value, 64)
}

// watch waits, and returns the daemon's own usage for each second of the wait.
func (d *daemon) watch(ctx context.Context, duration time.Duration) (usage, error) {
	before, _, beforeErr := d.used()
	sleepErr := sleep(ctx, duration)
	after, ended, err := d.used()
	if ended {
		err = errors.New("the daemon stopped early; give a longer meeting")
	}
	return usage{own: (after.own - before.own) / duration.Seconds(), peak: after.peak}, errors.Join(beforeErr, sleepErr, err)
}
