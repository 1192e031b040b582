package testrig

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/icholy/digest"
)

// Gate demands the camera's login, for RTSP or HTTP.
type Gate struct {
	// Challenge is its WWW-Authenticate header, or "" to admit anyone. A digest's realm must be "camera".
	Challenge string
	// Requests counts all that it saw, and Refused the wrong logins among them.
	Requests, Refused atomic.Int32
}

// Admits judges a request's Authorization header.
func (g *Gate) Admits(method, uri, authorization string) bool {
	g.Requests.Add(1)
	right := g.Challenge == "" || authorization == "Basic "+base64.StdEncoding.EncodeToString([]byte(CameraUsername+":"+CameraPassword))
	if challenge, err := digest.ParseChallenge(g.Challenge); err == nil {
		answer, err := digest.ParseCredentials(authorization)
		right = err == nil && answer.Opaque == challenge.Opaque && answer.Response == digestOf(challenge, answer, method, uri)
	}
	if !right && authorization != "" {
		g.Refused.Add(1)
	}
	return right
}

// digestOf follows RFC 7616, section 3.4.1.
func digestOf(challenge *digest.Challenge, answer *digest.Credentials, method, uri string) string {
	hash := func(parts ...string) string {
		text := []byte(strings.Join(parts, ":"))
		if challenge.Algorithm == "SHA-256" {
			return fmt.Sprintf("%x", sha256.Sum256(text))
		}
		return fmt.Sprintf("%x", md5.Sum(text))
	}
	secret := hash(CameraUsername, "camera", CameraPassword)
	if challenge.Algorithm == "MD5-sess" {
		secret = hash(secret, challenge.Nonce, answer.Cnonce)
	}
	if challenge.QOP == nil {
		return hash(secret, challenge.Nonce, hash(method, uri))
	}
	return hash(secret, challenge.Nonce, fmt.Sprintf("%08x", answer.Nc), answer.Cnonce, "auth", hash(method, uri))
}

// Guard puts the gate before an HTTP handler.
func (g *Gate) Guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if g.Admits(r.Method, r.RequestURI, r.Header.Get("Authorization")) {
			next(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", g.Challenge)
		w.WriteHeader(http.StatusUnauthorized)
	}
}
