// Command sketches draws the examples that tools/train trains the camera's two networks on: rooms
// for the head detector, and faces for the mouth reader. Every person, light and backdrop is random.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"

	"github.com/alecthomas/kong"
)

type command struct {
	Kind  string `arg:"" enum:"rooms,faces" help:"rooms or faces."`
	Count uint64 `arg:"" help:"How many examples to draw."`
	Out   string `arg:"" type:"path" help:"The file to write."`
	Seed  uint64 `default:"1" help:"The same seed draws the same examples."`
}

func main() {
	var c command
	parsed := kong.Parse(&c, kong.Description("Draw training examples for the camera's networks."))
	if c.Kind == "rooms" {
		parsed.FatalIfErrorf(write(c, drawRoom))
	} else {
		parsed.FatalIfErrorf(write(c, drawFace))
	}
}

// write stores the examples one after another, little-endian.
func write[Example any](c command, draw func(dice, *Example)) error {
	file, err := os.Create(c.Out)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for n := uint64(0); n < c.Count && err == nil; n++ {
		var example Example
		draw(dice{rand.New(rand.NewPCG(c.Seed, n))}, &example)
		err = binary.Write(out, binary.LittleEndian, &example)
	}
	return errors.Join(err, out.Flush(), file.Close())
}
