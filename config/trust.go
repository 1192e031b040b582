package config

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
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

// trustCamera reads whom to trust as the camera at host: one that these authorities vouch
// for, or one that shows this very certificate. A camera's own seldom has the right name or dates.
func (v value) trustCamera(host string) *tls.Config {
	listed, authorities := v.certificates()
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, // VerifyConnection does it instead.
		VerifyConnection: func(state tls.ConnectionState) error {
			shown := state.PeerCertificates[0]
			if slices.ContainsFunc(listed, shown.Equal) {
				return nil
			}
			options := x509.VerifyOptions{DNSName: host, Roots: authorities, Intermediates: x509.NewCertPool()}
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
