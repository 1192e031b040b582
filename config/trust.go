package config

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"slices"

	"talkerd/internal/input/remote"
)

// certificates reads a file of certificates in PEM form.
func (v value) certificates() (found []*x509.Certificate, pool *x509.CertPool) {
	pool = x509.NewCertPool()
	for block, rest := pem.Decode(v.contents()); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			found = append(found, certificate)
			pool.AddCert(certificate)
		}
	}
	if found == nil {
		v.refuse(v.secretPath()+" holds no certificate", "name the authority's certificate in PEM form")
	}
	return found, pool
}

// streamTrust reads whom a section's ca trusts as its source: a device that these authorities vouch
// for, or one that shows this very certificate. A device's own seldom has the right name or dates.
func (s section) streamTrust(source string) *tls.Config {
	address, err := url.Parse(source)
	if err != nil || !remote.UsesTLS(address.Scheme) || !s["ca"].given() {
		s["ca"].forbid("has no effect without TLS", "start "+s["source"].key+" with rtsps:// or https://")
		return nil
	}
	listed, authorities := s["ca"].certificates()
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, // VerifyConnection does it instead.
		VerifyConnection: func(state tls.ConnectionState) error {
			shown := state.PeerCertificates[0]
			if slices.ContainsFunc(listed, shown.Equal) {
				return nil
			}
			options := x509.VerifyOptions{DNSName: address.Hostname(), Roots: authorities, Intermediates: x509.NewCertPool()}
			for _, intermediate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(intermediate)
			}
			if _, err := shown.Verify(options); err != nil {
				return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
			}
			return nil
		},
	}
}
