package awsx

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ansiblego/ansible-go-aws/internal/trust"
)

// tlsDialer opens a task's TLS connections, and verifies them with package trust.
// Inside a proxy's tunnel net/http does not call it, and verifies in the standard way.
type tlsDialer struct {
	verify bool
	bundle []byte // of aws_ca_bundle or AWS_CA_BUNDLE

	// These are known once the SDK has read the profile, which can name a bundle too.
	transport *http.Transport
	roots     *trust.Roots
}

func (c Connection) newTLSDialer() (*tlsDialer, error) {
	d := &tlsDialer{verify: c.ValidateCerts}
	source, path := "aws_ca_bundle", setting(string(c.CABundle))
	if path == "" {
		source, path = "AWS_CA_BUNDLE", os.Getenv("AWS_CA_BUNDLE")
	}
	if path == "" || !d.verify {
		return d, nil
	}
	var err error
	d.bundle, err = os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", source, err)
	}
	return d, nil
}

// loadOptions keep the SDK from parsing the whole bundle, by giving it only the start.
func (d *tlsDialer) loadOptions() []loadOption {
	if d.bundle == nil {
		return nil
	}
	return []loadOption{config.WithCustomCABundle(bytes.NewReader(throughFirstCertificate(d.bundle)))}
}

// throughFirstCertificate returns a bundle up to the end of its first usable certificate, or all of it if it has none.
func throughFirstCertificate(bundle []byte) []byte {
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		start := bundle[:len(bundle)-len(rest)]
		if x509.NewCertPool().AppendCertsFromPEM(start) {
			return start
		}
	}
	return bundle
}

// install makes a transport use the dialer. The transport must have its Proxy already.
func (d *tlsDialer) install(t *http.Transport) {
	if !d.verify {
		t.TLSClientConfig.InsecureSkipVerify = true
		return
	}
	t.DialTLSContext = d.dial
	chooseProxy := t.Proxy
	t.Proxy = func(r *http.Request) (*url.URL, error) {
		proxy, err := chooseProxy(r)
		if proxy != nil && d.roots != nil {
			d.roots.Pool() // adds the rest of the bundle to the transport's RootCAs, for the tunnel
		}
		return proxy, err
	}
}

// follow takes over the settings and the roots that the SDK has arrived at.
func (d *tlsDialer) follow(cfg aws.Config) {
	d.transport = cfg.HTTPClient.(*awshttp.BuildableClient).GetTransport()
	pool := d.transport.TLSClientConfig.RootCAs
	switch {
	case d.bundle != nil:
		d.roots = trust.FromPEM(d.bundle, pool)
	case pool != nil: // ca_bundle in the profile
		d.roots = trust.FromPool(pool)
	default:
		d.roots = trust.System()
	}
}

func (d *tlsDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if d.roots == nil {
		return nil, errors.New("the trusted roots are not known yet")
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	settings := d.roots.Client(d.transport.TLSClientConfig, host)
	plain, err := d.transport.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	conn := tls.Client(plain, settings)
	if err := handshake(ctx, conn, d.transport.TLSHandshakeTimeout); err != nil {
		_ = plain.Close()
		return nil, err
	}
	return conn, nil
}

// handshake times out with a network error, which is retried. A context's deadline would pass for the task's own.
func handshake(ctx context.Context, conn *tls.Conn, timeout time.Duration) error {
	if err := conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	if err := conn.HandshakeContext(ctx); err != nil {
		return err
	}
	return conn.SetDeadline(time.Time{})
}
