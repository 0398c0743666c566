package trust

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/trust/trusttest"
)

const host = "autoscaling.example.test"

type outcome string

const (
	quick   outcome = "accepted by a few roots"
	slow    outcome = "accepted by all the roots"
	refused outcome = "refused"
)

func expired(c *x509.Certificate)    { c.NotAfter = time.Now().AddDate(-1, 0, 0) }
func notYet(c *x509.Certificate)     { c.NotBefore = time.Now().AddDate(0, 6, 0) }
func forClients(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} }

// Go reads the system's roots once in a process, so this is the only test that may use them.
func TestTheAnswerIsThatOfGosOwnVerification(t *testing.T) {
	amazon := trusttest.Root("Amazon Root CA 1")
	starfield := trusttest.Root("Starfield Services Root")
	retired := trusttest.Root("Starfield Class 2")
	issuing := amazon.Intermediate("Amazon RSA 2048")
	newer := trusttest.Root("known only by its cross-signature")
	inDirectory := trusttest.Root("only in the directory")
	twin := trusttest.Root("Amazon Root CA 1")
	renewed := trusttest.Root("Starfield Services Root") // a second key under one name
	old := trusttest.Root("expired", expired)
	constrained := trusttest.Root("constrained", func(c *x509.Certificate) { c.PermittedDNSDomains = []string{"corp.test"} })
	shallow := trusttest.Root("no intermediates", func(c *x509.Certificate) { c.MaxPathLenZero = true })
	belowShallow := shallow.Intermediate("one too many")
	clientsOnly := trusttest.Root("for clients", forClients)
	notAuthority := amazon.Server("other.example.test")
	pinned := retired.Server(host)
	withHeader := trusttest.Root("in a block with a header")
	otherType := trusttest.Root("in a block of another type")
	commented := trusttest.Root("commented out")
	fromWindows := trusttest.Root("with CRLF")
	longName := trusttest.Root(strings.Repeat("long ", 100))

	bundle := slices.Concat(
		[]byte("# a comment\n"),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: amazon.X509.RawSubject}), // does not parse
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: withHeader.X509.Raw, Headers: map[string]string{"a": "b"}}),
		pem.EncodeToMemory(&pem.Block{Type: "TRUSTED CERTIFICATE", Bytes: otherType.X509.Raw}),
		[]byte("#"), trusttest.PEM(commented),
		bytes.ReplaceAll(trusttest.PEM(fromWindows), []byte("\n"), []byte("\r\n")),
		trusttest.PEM(commented)[:100], []byte("\n"), // cut off
		trusttest.PEM(amazon, starfield, longName, renewed, old, constrained, shallow, clientsOnly, pinned),
	)
	t.Setenv("SSL_CERT_FILE", write(t, bundle))
	t.Setenv("SSL_CERT_DIR", filepath.Dir(write(t, trusttest.PEM(inDirectory))))

	cases := map[string]struct {
		host   string
		server *tls.Config
		want   outcome
	}{
		"the chain of AWS":          {host, issuing.Server(host).Serve(issuing, starfield.CrossSign(amazon)), quick},
		"its older, longer chain":   {host, issuing.Server(host).Serve(issuing, starfield.CrossSign(amazon), retired.CrossSign(starfield)), quick},
		"a cross-signed root":       {host, newer.Server(host).Serve(starfield.CrossSign(newer)), quick},
		"a wildcard":                {host, amazon.Server("*.example.test").Serve(), quick},
		"a name with a final dot":   {host + ".", amazon.Server(host).Serve(), quick},
		"an address":                {"127.0.0.1", amazon.Server("127.0.0.1").Serve(), quick},
		"an IPv6 address":           {"::1", amazon.Server("::1").Serve(), quick},
		"a root's second key":       {host, renewed.Server(host).Serve(), quick},
		"a trusted leaf":            {host, pinned.Serve(), quick},
		"within a name constraint":  {"a.corp.test", constrained.Server("a.corp.test").Serve(), quick},
		"a root with CRLF":          {host, fromWindows.Server(host).Serve(), quick},
		"a root with a long name":   {host, longName.Server(host).Serve(), slow},
		"a root commented out":      {host, commented.Server(host).Serve(), refused},
		"a root in the directory":   {host, inDirectory.Server(host).Serve(), slow},
		"another name":              {host, amazon.Server("other.example.test").Serve(), refused},
		"another address":           {"127.0.0.1", amazon.Server("127.0.0.2").Serve(), refused},
		"a name for an address":     {"127.0.0.1", amazon.Server(host).Serve(), refused},
		"no name to compare":        {"", amazon.Server(host).Serve(), refused},
		"an expired leaf":           {host, amazon.Server(host, expired).Serve(), refused},
		"a leaf of the future":      {host, amazon.Server(host, notYet).Serve(), refused},
		"an expired root":           {host, old.Server(host).Serve(), refused},
		"an unknown root":           {host, newer.Server(host).Serve(), refused},
		"an unknown root, sent too": {host, newer.Server(host).Serve(newer), refused},
		"a root's name, not key":    {host, twin.Server(host).Serve(twin), refused},
		"no intermediate":           {host, issuing.Server(host).Serve(), refused},
		"outside a name constraint": {host, constrained.Server(host).Serve(), refused},
		"too long a path":           {host, belowShallow.Server(host).Serve(belowShallow), refused},
		"a client's leaf":           {host, amazon.Server(host, forClients).Serve(), refused},
		"a root for clients":        {host, clientsOnly.Server(host).Serve(), refused},
		"signed by a leaf":          {host, notAuthority.Server(host).Serve(notAuthority), refused},
		"a block with a header":     {host, withHeader.Server(host).Serve(), refused},
		"a block of another type":   {host, otherType.Server(host).Serve(), refused},
	}
	parsed := x509.NewCertPool()
	parsed.AppendCertsFromPEM(bundle)
	now := time.Now() // errors quote the time
	settings := &tls.Config{Time: func() time.Time { return now }}

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			compare := func(roots *Roots, pool *x509.CertPool) outcome {
				standard := settings.Clone()
				standard.ServerName = c.host
				standard.RootCAs = pool
				want := connect(t, standard, c.server)

				result := quick
				all := roots.all
				roots.all = func() *x509.CertPool {
					result = slow
					return all()
				}
				got := connect(t, roots.Client(settings, c.host), c.server)
				if fmt.Sprintf("%T %[1]v", got) != fmt.Sprintf("%T %[1]v", want) {
					t.Errorf("got %v, but Go says %v", got, want)
				}
				if got != nil {
					return refused
				}
				return result
			}
			if got := compare(System(), nil); got != c.want {
				t.Errorf("with the system's roots: %s, want %s", got, c.want)
			}
			if got := compare(FromPEM(bundle, x509.NewCertPool()), parsed); (got == quick) != (c.want == quick) {
				t.Errorf("with a bundle: %s", got)
			}
			compare(FromPool(parsed), parsed)
		})
	}
}

func TestAResumedSessionIsVerifiedAgain(t *testing.T) {
	root := trusttest.Root("root")
	server := root.Server(host).Serve()
	server.MaxVersion = tls.VersionTLS12 // which sends its ticket within the handshake
	resumed := false
	server.VerifyConnection = func(state tls.ConnectionState) error {
		resumed = state.DidResume
		return nil
	}
	settings := &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	trusting := FromPEM(trusttest.PEM(root), x509.NewCertPool())
	for range 2 {
		if err := connect(t, trusting.Client(settings, host), server); err != nil {
			t.Fatal(err)
		}
	}
	if !resumed {
		t.Fatal("the session was not resumed")
	}
	if connect(t, FromPool(x509.NewCertPool()).Client(settings, host), server) == nil {
		t.Error("a client that trusts nothing resumed the session")
	}
}

func TestAMissingCertFileIsNotReplacedByTheSystems(t *testing.T) {
	t.Setenv("SSL_CERT_FILE", filepath.Join(t.TempDir(), "missing"))
	if bundle := systemBundle(); bundle != nil {
		t.Errorf("read %d bytes", len(bundle))
	}
}

func TestTheBundlesAreThoseThatGoLooksFor(t *testing.T) {
	goroot, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "src/crypto/x509/root_linux.go"))
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, match := range regexp.MustCompile(`"(/\S+\.(?:crt|pem))",`).FindAllSubmatch(source, -1) {
		want = append(want, string(match[1]))
	}
	if got := linuxBundles(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// connect returns the client's error, once both sides have ended the handshake.
func connect(t *testing.T, client, server *tls.Config) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	served := make(chan struct{})
	go func() {
		defer close(served)
		if conn, err := listener.Accept(); err == nil {
			_ = tls.Server(conn, server).HandshakeContext(t.Context())
			conn.Close()
		}
	}()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	err = tls.Client(conn, client).HandshakeContext(t.Context())
	conn.Close()
	<-served
	return err
}
