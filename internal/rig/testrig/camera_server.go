package testrig

import (
	"net"
	"sync"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
)

// cable is a camera's connections, which can all be cut while its port stays the test's own.
type cable struct {
	mu        sync.Mutex
	unplugged bool
	open      map[net.Conn]bool
}

// Unplug cuts every connection and hangs up on new ones, or stops doing so.
func (c *cable) Unplug(unplugged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unplugged = unplugged; unplugged {
		for conn := range c.open {
			conn.Close()
		}
	}
}

// Viewers returns how many connections are open.
func (c *cable) Viewers() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.open)
}

// handler answers a Camera's requests.
type handler struct{ camera *Camera }

func (h handler) OnConnOpen(ctx *gortsplib.ServerHandlerOnConnOpenCtx) {
	h.camera.mu.Lock()
	defer h.camera.mu.Unlock()
	if h.camera.open[ctx.Conn.NetConn()] = true; h.camera.unplugged {
		ctx.Conn.NetConn().Close()
	}
}

func (h handler) OnConnClose(ctx *gortsplib.ServerHandlerOnConnCloseCtx) {
	h.camera.mu.Lock()
	defer h.camera.mu.Unlock()
	delete(h.camera.open, ctx.Conn.NetConn())
}

func (h handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (h handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (h handler) admit(conn *gortsplib.ServerConn, request *base.Request, path string) (*base.Response, *gortsplib.ServerStream, error) {
	switch {
	case !conn.VerifyCredentials(request, CameraUsername, CameraPassword):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case path != "/stream":
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	default:
		return &base.Response{StatusCode: base.StatusOK}, h.camera.stream, nil
	}
}
