package remote

import (
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"

	"github.com/icholy/digest"
)

// Login answers a server's demands for a password, which RTSP and HTTP make
// alike (RFC 7616 and 7617). It prefers a digest, which does not show the
// password to the network. Any goroutine may use it.
type Login struct {
	username, password string

	mu        sync.Mutex
	demanded  bool
	challenge *digest.Challenge // nil for basic authentication
	answers   int               // to that challenge
}

// NewLogin returns a Login that sends nothing until it is demanded.
func (e Endpoint) NewLogin() *Login { return &Login{username: e.Username, password: e.Password} }

// Demanded takes the WWW-Authenticate headers of a refusal, and reports whether
// to ask again. A password that was refused is not to be sent a second time.
func (l *Login) Demanded(demands []string) (again bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := !l.demanded
	l.demanded = l.username != ""
	for _, demand := range demands {
		challenge, err := digest.ParseChallenge(demand)
		if err != nil {
			continue
		}
		for i, qop := range challenge.QOP {
			challenge.QOP[i] = strings.TrimSpace(qop)
		}
		if digest.CanDigest(challenge) || isSession(challenge) {
			l.challenge, l.answers = challenge, 0
			return l.demanded && (first || challenge.Stale)
		}
	}
	return l.demanded && first
}

// Authorization returns that header for a request, or "" while none has been demanded.
func (l *Login) Authorization(method, uri string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case !l.demanded:
		return ""
	case l.challenge == nil:
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.username+":"+l.password))
	}
	l.answers++
	challenge := *l.challenge
	options := digest.Options{Method: method, URI: uri, Count: l.answers, Username: l.username, Password: l.password}
	if isSession(&challenge) { // The library lacks this form, which differs only in its A1.
		challenge.Algorithm, options.Cnonce = "MD5", rand.Text()
		secret := md5.Sum([]byte(l.username + ":" + challenge.Realm + ":" + l.password))
		options.A1 = fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "%x:%s:%s", secret, challenge.Nonce, options.Cnonce)))
	}
	answer, err := digest.Digest(&challenge, options)
	if err != nil {
		return ""
	}
	answer.Algorithm = l.challenge.Algorithm
	return answer.String()
}

func isSession(challenge *digest.Challenge) bool {
	return strings.EqualFold(challenge.Algorithm, "MD5-sess")
}
