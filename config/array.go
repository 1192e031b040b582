package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/internal/input/source"
)

// Array says where the sound comes from: a Device or a Source.
type Array struct {
	// Device is a capture device's stable id, or part of its name.
	Device string
	// Source is an absolute path, which may be that of a stream's SDP file, or the address of a stream.
	Source string
	// Username and Password are the login of a stream.
	Username, Password string
	// TLS is nil to trust the system's authorities.
	TLS *tls.Config
	// Live is false only for a recording.
	Live bool
	// Preset is the name of a known array, or "".
	Preset string
	// Position, Yaw in degrees, FacesDown and Upright place the preset.
	Position           r3.Vec
	Yaw                float64
	FacesDown, Upright bool
	// Pairs are the channels that the file pairs, or nil if it leaves that to talkerd.
	Pairs [][2]int
}

// Channels returns what the room needs of its sound source.
func (r *Room) Channels() source.Channels {
	return source.Channels{Highest: r.Sensing.Channels(), Preset: r.Array.Preset}
}

func (r *Room) readArray(v value) {
	if !v.require("say where the sound comes from, like array: {device: UMC1820, microphones: [{channel: 1}]}") {
		return
	}
	fields := v.section("device", "source", "username", "password_file", "ca", "microphones", "pairs", "preset", "position", "yaw", "facing", "reference")
	switch device, stream := fields["device"], fields["source"]; {
	case device.given():
		stream.forbid("is given as well as array.device", "keep one of the two")
		r.Array = Array{Device: device.text(), Live: true}
	case stream.given():
		r.Array.Source, r.Array.Live = stream.source("rtp://239.69.0.1:5004")
	default:
		v.refuse("has neither device nor source", "give a device that `talkerd devices` lists, or a file or stream as source")
	}
	r.Array.Username, r.Array.Password = fields.streamLogin(r.Array.Source)
	r.Array.TLS = fields.streamTrust(r.Array.Source)
	if fields["preset"].given() {
		r.readPreset(fields)
	} else {
		r.readMicrophones(fields)
	}
	if reference := fields["reference"]; reference.given() {
		r.readReference(reference)
	}
}

func (r *Room) readPreset(fields section) {
	for _, key := range []string{"microphones", "pairs"} {
		fields[key].forbid("is given as well as array.preset", "keep one of the two")
	}
	fields["position"].require("give the centre of the array as [x, y, z], in metres")
	centre, yaw := fields["position"].point(), fields["yaw"].number(-360, 360, "in degrees")
	facing := fields["facing"].choice("up", "down", "upright")
	preset, known := array.LookupPreset(fields["preset"].choice(array.PresetNames()...))
	if !known {
		return
	}
	r.Array.Preset, r.Sensing.Reference = preset.Name, preset.Reference
	r.Array.Position, r.Array.Yaw, r.Array.FacesDown, r.Array.Upright = centre, yaw, facing == "down", facing == "upright"
	microphones := preset.Place(centre, yaw, r.Array.FacesDown)
	if r.Array.Upright {
		microphones = preset.Stand(centre, yaw)
	}
	var err error
	if r.Sensing.Array, err = array.New(microphones, nil); err != nil {
		fields["preset"].refuseWith(err)
	}
}

func (r *Room) readMicrophones(fields section) {
	for _, key := range []string{"position", "yaw", "facing"} {
		fields[key].forbid("places a preset, and there is none", "add array.preset, or give each microphone its own position")
	}
	list := fields["microphones"]
	list.require("list each microphone's channel and position, or name a preset")
	entries := list.list(1, array.MaxMicrophones, "[{channel: 1, position: [x, y, z]}]")
	var microphones []array.Microphone
	for _, entry := range entries {
		microphone := entry.section("channel", "position")
		microphone["channel"].require("give the input that the microphone is plugged into, counting from 1")
		if len(entries) > 1 {
			microphone["position"].require("give [x, y, z] in metres; only a lone microphone may go without")
		}
		microphones = append(microphones, array.Microphone{Channel: microphone["channel"].channel(), Position: microphone["position"].point()})
	}
	pairEntries, pairs := readPairs(fields["pairs"])
	if len(microphones) == 0 || !list.sound() {
		return
	}
	geometry, err := array.New(microphones, pairs)
	fault, found := errors.AsType[*array.Error](err)
	switch {
	case !found:
		r.Sensing.Array, r.Array.Pairs = geometry, pairs
	case fault.Pair >= 0:
		pairEntries[fault.Pair].refuse(fault.Cause, fault.Remedy)
	default:
		entries[max(fault.Microphone, 0)].refuse(fault.Cause, fault.Remedy)
	}
}

func readPairs(v value) (entries []value, pairs [][2]int) {
	entries = v.list(0, mostPairs, "[[1, 2], [3, 4]]")
	for _, entry := range entries {
		var pair [2]int
		for i, channel := range entry.list(2, 2, "[1, 2]") {
			pair[i] = channel.channel()
		}
		pairs = append(pairs, pair)
	}
	return entries, pairs
}

func (r *Room) readReference(v value) {
	channel := v.channel()
	r.Sensing.Reference = channel
	if r.Sensing.Array != nil && slices.ContainsFunc(r.Sensing.Array.Microphones, func(m array.Microphone) bool { return m.Channel == channel }) {
		v.refuse(fmt.Sprintf("channel %d is a microphone", channel), "name the channel that carries what the loudspeakers play")
	}
}
