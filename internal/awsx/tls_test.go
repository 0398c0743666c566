package awsx_test

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/trust/trusttest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func fileWith(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// listen serves on loopback, with TLS if it is given a certificate.
func listen(t *testing.T, settings *tls.Config, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if settings == nil {
		server.Start()
	} else {
		server.TLS = settings
		server.StartTLS()
	}
	return server.URL
}

func answer(http.ResponseWriter, *http.Request) {}

func tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := net.Dial("tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	near, _, _ := http.NewResponseController(w).Hijack()
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, near)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

// trusts reports whether a connection accepts the certificates on the way to a URL.
func trusts(t *testing.T, c awsx.Connection, url string) bool {
	t.Helper()
	cfg, err := c.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	request.Close = true
	reply, err := cfg.HTTPClient.Do(request)
	if _, refused := errors.AsType[*tls.CertificateVerificationError](err); refused {
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	return true
}

func TestOnlyTheFirstBundleThatIsSetIsTrusted(t *testing.T) {
	sources := []string{"option", "variable", "profile", "system"}
	proxyRoot := trusttest.Root("proxy")
	bundles := map[string]string{}
	servers := map[string]string{}
	for _, source := range sources {
		root := trusttest.Root(source)
		bundles[source] = fileWith(t, trusttest.PEM(trusttest.Root("unused"), proxyRoot, root))
		servers[source] = listen(t, root.Server("127.0.0.1").Serve(), answer)
	}
	proxies := map[string]string{
		"no proxy":    "",
		"HTTP proxy":  listen(t, nil, tunnel),
		"HTTPS proxy": listen(t, proxyRoot.Server("127.0.0.1").Serve(), tunnel),
	}
	for route, proxy := range proxies {
		c := isolated(t)
		c.ValidateCerts = true
		c.Config = map[string]any{"proxies": map[string]any{"https": proxy}}
		expect := func(trusted string) {
			for _, source := range sources {
				if got := trusts(t, c, servers[source]); got != (source == trusted) {
					t.Errorf("%s, with the %s's bundle in force: trusts the %s's: %t", route, trusted, source, got)
				}
			}
		}
		t.Setenv("SSL_CERT_FILE", bundles["system"])
		t.Setenv("AWS_CONFIG_FILE", fileWith(t, []byte("[default]\nca_bundle = "+bundles["profile"])))
		expect("profile")
		t.Setenv("AWS_CA_BUNDLE", bundles["variable"])
		expect("variable")
		c.CABundle = ansiblemod.Path(bundles["option"])
		expect("option")
	}
}

func TestEachHostOnTheWayIsVerified(t *testing.T) {
	root := trusttest.Root("root")
	right := root.Server("127.0.0.1").Serve()
	wrong := root.Server("127.0.0.2").Serve()
	rightURL := listen(t, right, answer)
	wrongURL := listen(t, wrong, answer)
	redirect := http.RedirectHandler(wrongURL, http.StatusTemporaryRedirect).ServeHTTP

	for name, way := range map[string]struct{ proxy, url string }{
		"the endpoint":    {"", wrongURL},
		"a redirect":      {"", listen(t, right, redirect)},
		"behind a proxy":  {listen(t, right, tunnel), wrongURL},
		"the HTTPS proxy": {listen(t, wrong, tunnel), rightURL},
	} {
		c := isolated(t)
		c.CABundle = ansiblemod.Path(fileWith(t, trusttest.PEM(root)))
		c.Config = map[string]any{"proxies": map[string]any{"https": way.proxy}}
		for _, c.ValidateCerts = range []bool{true, false} {
			if got := trusts(t, c, way.url); got == c.ValidateCerts {
				t.Errorf("%s has another's certificate, and validate_certs is %t: trusted: %t", name, c.ValidateCerts, got)
			}
		}
	}
}

func TestAnUnusableBundleFailsBeforeAnyCall(t *testing.T) {
	c := isolated(t)
	c.ValidateCerts = true
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing"): "read AWS_CA_BUNDLE",
		fileWith(t, nil):                      "CA bundle",
		fileWith(t, []byte("text")):           "CA bundle",
	} {
		t.Setenv("AWS_CA_BUNDLE", path)
		if _, err := c.Load(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
