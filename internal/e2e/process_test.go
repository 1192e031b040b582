package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"talkerd/internal/child"
	"talkerd/internal/testrig/mosquitto"
)

// binary is talkerd, installed outside the checkout.
var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "talkerd")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "talkerd/cmd/talkerd").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	check(t, err)
	return string(contents)
}

func write(t *testing.T, path, contents string) string {
	t.Helper()
	check(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// process is a running talkerd.
type process struct {
	t   *testing.T
	cmd *exec.Cmd
	// home is its working, home and temporary folder.
	home           string
	stdout, stderr string // paths
	exited         chan struct{}
}

// start runs talkerd with PATH and the given environment alone.
func start(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	output := t.TempDir()
	p := &process{
		t: t, cmd: child.Command(t.Context(), binary, args...), home: t.TempDir(),
		stdout: filepath.Join(output, "stdout"), stderr: filepath.Join(output, "stderr"), exited: make(chan struct{}),
	}
	stdout, err := os.Create(p.stdout)
	check(t, err)
	defer stdout.Close()
	stderr, err := os.Create(p.stderr)
	check(t, err)
	defer stderr.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = p.home, stdout, stderr
	p.cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home}, env...)
	check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		<-p.exited
		if t.Failed() {
			t.Logf("talkerd %q printed:\n%s%s", args, read(t, p.stdout), p.log())
		}
	})
	return p
}

func (p *process) log() string { return read(p.t, p.stderr) }

// find waits for a pattern to appear in one of the process's outputs, and returns its last group.
func (p *process) find(output, pattern string) string {
	p.t.Helper()
	var found []string
	mosquitto.Eventually(p.t, "talkerd prints "+pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(read(p.t, output))
		return found != nil
	})
	return found[len(found)-1]
}

func (p *process) wantExit(code int) {
	p.t.Helper()
	mosquitto.Eventually(p.t, "talkerd exits", func() bool {
		select {
		case <-p.exited:
			return true
		default:
			return false
		}
	})
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("talkerd exited with %d, want %d", got, code)
	}
}

func (p *process) stop() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.wantExit(0)
}

func (p *process) kill() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Kill())
	<-p.exited
}

// get asks the address that the daemon says it listens on.
func (p *process) get(path string) (status int, body string) {
	p.t.Helper()
	address := p.find(p.stderr, `"http is online" address=(\S+)\n`)
	select {
	case <-p.exited:
		p.t.Fatal("talkerd has exited, and its port may be another's")
	default:
	}
	response, err := http.Get(address + path)
	check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(p.t, err)
	return response.StatusCode, string(text)
}

func (p *process) wantHealth(want int) {
	p.t.Helper()
	if status, _ := p.get("/healthz"); status != want {
		p.t.Errorf("/healthz is %d, want %d", status, want)
	}
}

// metric returns a series, named without its prefix and with its labels in order.
func (p *process) metric(series string) float64 {
	p.t.Helper()
	_, page := p.get("/metrics")
	_, rest, found := strings.Cut(page, "\ntalkerd_"+series+" ")
	if !found {
		p.t.Fatalf("there is no series talkerd_%s", series)
	}
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	check(p.t, err)
	return value
}

func (p *process) awaitMetric(series string, least float64) {
	p.t.Helper()
	mosquitto.Eventually(p.t, fmt.Sprintf("%s reaches %g", series, least), func() bool { return p.metric(series) >= least })
}
