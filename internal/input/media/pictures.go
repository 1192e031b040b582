package media

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"

	"talkerd/internal/input/child"
	"talkerd/picture"
)

// Pictures is a running decoder of video. ffmpeg writes the pictures to its
// output as YUV4MPEG, and the timestamp of each to descriptor 3 just before it.
type Pictures struct {
	process   *child.Process
	frames    *bufio.Reader
	stampPipe *os.File
	stamps    *bufio.Reader
	aspect    float64 // 0 until the stream's header is read
	tooLarge  atomic.Bool
}

// OpenPictures decodes the file's first video stream, upright. It gives one
// picture for each block of sound, if there is one, with T in media time.
func (f *File) OpenPictures(ctx context.Context, log *slog.Logger) (*Pictures, error) {
	if !f.HasVideo {
		return nil, fmt.Errorf("%s has no video; give a recording with moving pictures", f.Path)
	}
	return openPictures(ffmpeg(ctx, f.input(), pictureOutput("setpts="+f.fromOrigin()+","+firstOfEachBlock)...), log)
}

// Filters that thin pictures to ten a second. Timestamps are in microseconds.
const (
	// firstOfEachBlock keeps the first picture of each block of a recording's sound.
	firstOfEachBlock = "select='not(eq(ceil(pts/100000),ceil(prev_selected_pts/100000)))'"
	// whenDue has no fixed grid, whose edges would cost a jittery camera its
	// pictures. Register 0 holds when the next is due; 60 ms early will do.
	whenDue = "select='if(gte(pts,ld(0))+lt(pts,prev_pts),1+0*st(0,clip(ld(0),pts-60000,pts)+100000))'"
)

// pictureOutput is ffmpeg's arguments for thinning pictures, and only then
// scaling them, to the full range of values that image.YCbCr has.
func pictureOutput(thin string) []string {
	filters := []string{
		"settb=1/1000000",
		thin,
		"setsar=sar:max=1000", // Pixels of unknown shape are square.
		fmt.Sprintf("scale=%d:%d:flags=area:out_range=full", picture.Width, picture.Height),
		"format=yuv420p",
		"metadata=mode=add:key=k:value=1",
		`metadata=mode=print:key=k:direct=1:file='pipe\:3'`,
	}
	return []string{
		"-map", "0:V:0", "-vf", strings.Join(filters, ","), "-fps_mode", "passthrough", "-enc_time_base", "1:1000",
		"-flush_packets", "1", "-f", "yuv4mpegpipe",
	}
}

func openPictures(cmd *exec.Cmd, log *slog.Logger) (*Pictures, error) {
	stamps, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	p := &Pictures{stampPipe: stamps, stamps: bufio.NewReader(stamps)}
	p.process, err = start(cmd, log, func(line string) bool {
		if strings.Contains(line, "exceeds specified max pixel count") { // ffmpeg would go on to refuse every picture
			p.tooLarge.Store(true)
			_ = cmd.Process.Kill()
		}
		return false
	})
	if err != nil {
		stamps.Close()
		return nil, err
	}
	// The buffer serves the text lines only: the planes bypass it.
	p.frames = bufio.NewReaderSize(p.process, 16)
	return p, nil
}

// Read returns the next picture, or io.EOF after the last.
func (p *Pictures) Read() (*picture.Picture, error) {
	pic, err := p.read()
	if err == nil {
		return pic, nil
	}
	if err = p.process.Explain(err); p.tooLarge.Load() {
		return nil, errors.New("the picture is larger than 8K; use a smaller one, such as a camera's second stream")
	}
	return nil, explainVersion(err)
}

func (p *Pictures) read() (*picture.Picture, error) {
	if p.aspect == 0 {
		if err := p.readHeader(); err != nil {
			return nil, err
		}
	}
	if _, err := p.frames.Discard(len("FRAME\n")); err != nil {
		return nil, err
	}
	pic := picture.New(0, p.aspect)
	for _, plane := range [][]byte{pic.Image.Y, pic.Image.Cb, pic.Image.Cr} {
		if _, err := io.ReadFull(p.frames, plane); err != nil {
			return nil, err
		}
	}
	var err error
	pic.T, err = p.readStamp()
	return pic, err
}

// readHeader learns the source's aspect from the shape of the scaled pixels.
func (p *Pictures) readHeader() error {
	line, err := p.frames.ReadString('\n')
	if err != nil {
		return err
	}
	var wide, high float64
	_, shape, _ := strings.Cut(line, " A")
	if _, err := fmt.Sscanf(shape, "%f:%f", &wide, &high); err != nil || !(wide/high > 1e-3 && wide/high < 1e3) {
		return fmt.Errorf("ffmpeg gave no pixel shape in %q", line)
	}
	p.aspect = picture.Width * wide / (picture.Height * high)
	return nil
}

// readStamp returns the next timestamp, in seconds.
func (p *Pictures) readStamp() (float64, error) {
	for {
		line, err := p.stamps.ReadString('\n')
		if err != nil {
			return 0, err
		}
		if _, stamp, found := strings.Cut(line, " pts:"); found {
			var microseconds int64
			if _, err := fmt.Sscanf(stamp, "%d", &microseconds); err != nil {
				return 0, fmt.Errorf("a picture has no timestamp: %q", line)
			}
			return float64(microseconds) / 1e6, nil
		}
	}
}

// Close stops the decoder.
func (p *Pictures) Close() {
	p.process.Close()
	p.stampPipe.Close()
}
