package config

import (
	"net/netip"
	"regexp"
	"strings"

	toolkit "github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v4"
)

// HTTP says where the daemon's pages are served, and to whom.
type HTTP struct {
	Listen string
	// Hosts are further names to answer to, in lower case.
	Hosts []string
	// WebConfig is the path of a Prometheus exporter-toolkit file, with TLS and passwords, or "".
	WebConfig string
	// Picture allows the camera's picture to be served.
	Picture bool
}

var (
	hostPattern = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9])?$`)
	// quotedValue is how a YAML error repeats a value, which may be a secret.
	quotedValue = regexp.MustCompile("`[^`]*`")
)

func readHTTP(v value) HTTP {
	fields := v.section("listen", "hosts", "web_config", "picture")
	settings := HTTP{WebConfig: fields["web_config"].secretPath(), Picture: fields["picture"].flag()}
	settings.Listen, _ = fields["listen"].listen(DefaultHTTPListen)
	for _, item := range fields["hosts"].list(0, mostHosts, "[boardroom.example]") {
		host := strings.ToLower(item.text())
		if _, err := netip.ParseAddr(host); err != nil && !hostPattern.MatchString(host) {
			item.refuse("is not a host name", "write it like boardroom.example, with no scheme, port or wildcard")
		}
		settings.Hosts = append(settings.Hosts, host)
	}
	if file := fields["web_config"]; file.contents() != nil {
		if err := toolkit.Validate(settings.WebConfig); err != nil {
			cause := strings.Join(strings.Fields(quotedValue.ReplaceAllString(err.Error(), "")), " ")
			file.refuse(settings.WebConfig+" cannot be used: "+cause, "write it as a Prometheus web config, with each password as a bcrypt hash")
		}
	}
	return settings
}

// Loopback reports whether only this host can connect.
func (h HTTP) Loopback() bool {
	address, err := netip.ParseAddrPort(h.Listen)
	return err == nil && address.Addr().IsLoopback()
}

// HasPassword reports whether the web config demands a login now. The server reads that file for each request.
func (h HTTP) HasPassword() bool { return len(h.webConfig().Users) > 0 }

// Scheme is http, or https if the web config has a certificate.
func (h HTTP) Scheme() string {
	if tls := h.webConfig().TLS; tls.Cert != "" || tls.CertFile != "" {
		return "https"
	}
	return "http"
}

type webConfig struct {
	Users map[string]string `yaml:"basic_auth_users"`
	TLS   struct {
		Cert     string `yaml:"cert"`
		CertFile string `yaml:"cert_file"`
	} `yaml:"tls_server_config"`
}

// webConfig is empty if the file is absent or wrong.
func (h HTTP) webConfig() (settings webConfig) {
	if text, err := readSmall(h.WebConfig); err != nil || yaml.Unmarshal(text, &settings) != nil {
		return webConfig{}
	}
	return settings
}
