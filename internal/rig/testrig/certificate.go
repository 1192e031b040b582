package testrig

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate is one that is its own authority.
type Certificate struct {
	// CertFile and KeyFile hold it in PEM form.
	CertFile, KeyFile string
	// TLS shows it as a server or a client, and trusts it alone.
	TLS *tls.Config
}

// NewCertificate makes one for the addresses. With none it fits no host, like a camera's own.
func NewCertificate(tb testing.TB, addresses ...net.IP) Certificate {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(err)
	self := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: addresses}
	self.Subject.CommonName = "test"
	public, err := x509.CreateCertificate(rand.Reader, self, self, key.Public(), key)
	check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)

	folder := tb.TempDir()
	c := Certificate{CertFile: filepath.Join(folder, "cert.pem"), KeyFile: filepath.Join(folder, "key.pem")}
	check(errors.Join(
		os.WriteFile(c.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}), 0o600),
		os.WriteFile(c.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600),
	))
	pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	check(err)
	c.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: x509.NewCertPool()}
	c.TLS.RootCAs.AddCert(pair.Leaf)
	return c
}
