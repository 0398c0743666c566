// Package trusttest makes certificates for tests.
package trusttest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Certificate is a certificate with its key.
type Certificate struct {
	X509 *x509.Certificate
	key  ed25519.PrivateKey
}

// Change alters a certificate before it is signed.
type Change func(*x509.Certificate)

// Root returns a self-signed authority.
func Root(name string, changes ...Change) Certificate {
	root := Certificate{X509: authority(name), key: newKey()}
	return root.sign(root, changes)
}

// Intermediate returns an authority that c has signed.
func (c Certificate) Intermediate(name string, changes ...Change) Certificate {
	return c.sign(Certificate{X509: authority(name), key: newKey()}, changes)
}

// CrossSign returns another authority's name and key, signed by c.
func (c Certificate) CrossSign(other Certificate) Certificate {
	return c.sign(Certificate{X509: authority(other.X509.Subject.CommonName), key: other.key}, nil)
}

// Server returns a certificate for a host name or an IP address.
func (c Certificate) Server(host string, changes ...Change) Certificate {
	server := template(host)
	server.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if address := net.ParseIP(host); address != nil {
		server.IPAddresses = []net.IP{address}
	} else {
		server.DNSNames = []string{host}
	}
	return c.sign(Certificate{X509: server, key: newKey()}, changes)
}

// Serve returns the settings of a server that presents c and then the others.
func (c Certificate) Serve(others ...Certificate) *tls.Config {
	chain := tls.Certificate{Certificate: [][]byte{c.X509.Raw}, PrivateKey: c.key}
	for _, other := range others {
		chain.Certificate = append(chain.Certificate, other.X509.Raw)
	}
	return &tls.Config{Certificates: []tls.Certificate{chain}}
}

// PEM returns a bundle.
func PEM(certificates ...Certificate) []byte {
	var bundle []byte
	for _, c := range certificates {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.X509.Raw})...)
	}
	return bundle
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().AddDate(1, 0, 0)}
}

func authority(name string) *x509.Certificate {
	c := template(name)
	c.IsCA = true
	c.BasicConstraintsValid = true
	c.KeyUsage = x509.KeyUsageCertSign
	return c
}

func newKey() ed25519.PrivateKey {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		panic(err)
	}
	return key
}

func (c Certificate) sign(subject Certificate, changes []Change) Certificate {
	for _, change := range changes {
		change(subject.X509)
	}
	der, err := x509.CreateCertificate(rand.Reader, subject.X509, c.X509, subject.key.Public(), c.key)
	if err == nil {
		subject.X509, err = x509.ParseCertificate(der)
	}
	if err != nil {
		panic(err)
	}
	return subject
}
