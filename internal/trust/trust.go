// Package trust verifies a server's certificate as crypto/tls does, without parsing every trusted root first.
//
// Parsing a system's 140 roots takes longer than all the rest of a small task, and a server needs one of
// them. So crypto/x509 is first given only the roots that the server's chain names. If that fails for
// any reason, it is given all of them, and that answer counts.
package trust

import (
	"bytes"
	"crypto/fips140"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"os"
	"runtime"
	"slices"
	"sync"
)

// Roots is a set of trusted certificate authorities. It is safe for concurrent use.
type Roots struct {
	unparsed func() []entry        // some or all of the roots
	all      func() *x509.CertPool // nil for the system's
}

// System returns the roots that Go trusts by default.
func System() *Roots {
	return &Roots{
		unparsed: sync.OnceValue(func() []entry { return split(systemBundle()) }),
		all:      func() *x509.CertPool { return nil },
	}
}

// FromPEM returns the roots in a bundle. If all of them are ever needed, they are added to pool.
func FromPEM(bundle []byte, pool *x509.CertPool) *Roots {
	return &Roots{
		unparsed: sync.OnceValue(func() []entry { return split(bundle) }),
		all: sync.OnceValue(func() *x509.CertPool {
			pool.AppendCertsFromPEM(bundle)
			return pool
		}),
	}
}

// FromPool returns roots that are parsed already.
func FromPool(pool *x509.CertPool) *Roots {
	return &Roots{
		unparsed: func() []entry { return nil },
		all:      func() *x509.CertPool { return pool },
	}
}

// Pool returns all the roots, as tls.Config.RootCAs takes them.
func (r *Roots) Pool() *x509.CertPool { return r.all() }

// Client returns a copy of config for one connection to host, which is a name or an IP address.
func (r *Roots) Client(config *tls.Config, host string) *tls.Config {
	config = config.Clone()
	config.ServerName = host
	// crypto/tls refuses an empty host, as in https://:8443, for which crypto/x509 would compare no name.
	// In FIPS mode it has further rules for a chain, which it does not export.
	if host == "" || fips140.Enabled() {
		config.RootCAs = r.all()
		return config
	}
	go r.unparsed()                  // while the server answers
	config.InsecureSkipVerify = true // VerifyConnection takes its place, also when a session is resumed
	config.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{DNSName: host} // state.ServerName is empty for an IP address
		if config.Time != nil {
			options.CurrentTime = config.Time()
		}
		return r.verify(state.PeerCertificates, options)
	}
	return config
}

func (r *Roots) verify(chain []*x509.Certificate, options x509.VerifyOptions) error {
	options.Intermediates = x509.NewCertPool()
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	options.Roots = r.issuersOf(chain)
	if _, err := chain[0].Verify(options); err == nil {
		return nil
	}
	options.Roots = r.all()
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

// issuersOf returns the roots that hold the name of an issuer in the chain. Any link can end at a root:
// AWS sends Amazon Root CA 1 signed by Starfield, and most systems trust both.
func (r *Roots) issuersOf(chain []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, root := range r.unparsed() {
		isIssuer := func(link *x509.Certificate) bool { return bytes.Contains(root.start, link.RawIssuer) }
		if slices.ContainsFunc(chain, isIssuer) {
			pool.AppendCertsFromPEM(root.pem)
		}
	}
	return pool
}

// entry is one certificate of a bundle, unparsed.
type entry struct {
	pem   []byte // from its BEGIN line up to the next one
	start []byte // its first bytes in DER, where the names are
}

// startLength is how much of an entry's base64 is decoded. A name beyond that only misses the quick path.
const startLength = 512

func split(bundle []byte) []entry {
	const begin = "-----BEGIN CERTIFICATE-----"
	var entries []entry
	for len(bundle) > 0 {
		end := len(bundle)
		if next := bytes.Index(bundle, []byte("\n"+begin)); next >= 0 {
			end = next + 1
		}
		if body, ok := bytes.CutPrefix(bundle[:end], []byte(begin)); ok {
			start, _ := base64.StdEncoding.AppendDecode(nil, body[:min(len(body), startLength)]) // as far as it goes
			entries = append(entries, entry{pem: bundle[:end], start: start})
		}
		bundle = bundle[end:]
	}
	return entries
}

// systemBundle returns the one file of roots that crypto/x509 reads on Linux, before it reads its directories.
// Other systems get none, so that their own verifier decides.
func systemBundle() []byte {
	if runtime.GOOS != "linux" {
		return nil
	}
	paths := linuxBundles()
	if path := os.Getenv("SSL_CERT_FILE"); path != "" {
		paths = []string{path}
	}
	for _, path := range paths {
		if bundle, err := os.ReadFile(path); err == nil {
			return bundle
		}
	}
	return nil
}

// linuxBundles are the places where crypto/x509 looks, in its order. A test compares the two lists.
func linuxBundles() []string {
	return []string{
		"/etc/ssl/certs/ca-certificates.crt",
		"/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem",
		"/etc/pki/tls/cacert.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/ssl/cert.pem",
	}
}
