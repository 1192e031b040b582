package media

import (
	"bufio"
	"math"
	"strings"
	"testing"

	"talkerd/picture"
)

func FuzzADecodersOutputGivesAnErrorOrAUsablePicture(f *testing.F) {
	f.Add("YUV4MPEG2 W160 H90 F10:1 Ip A3:4 C420jpeg\n", "frame:0    pts:100000  pts_time:0.1\nk=1\n")
	f.Add("YUV4MPEG2 A0:0\n", "frame:0    pts:NOPTS\n")
	frame := "FRAME\n" + strings.Repeat("\x80", picture.Width*picture.Height*3/2)
	f.Fuzz(func(t *testing.T, header, stamps string) {
		p := &Pictures{frames: bufio.NewReader(strings.NewReader(header + frame)), stamps: bufio.NewReader(strings.NewReader(stamps))}
		if pic, err := p.read(); err == nil && !(pic.Aspect > 0 && math.Abs(pic.Aspect+pic.T) < math.MaxFloat64) {
			t.Errorf("got the aspect %v at %v s", pic.Aspect, pic.T)
		}
	})
}
